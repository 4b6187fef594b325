import type {Signer} from '../../library/identity/keys.js';

/** How the person appears on the bus in host mode. */
export type HostSettings = {
	readonly owner?: string;
	readonly name?: string;
	readonly description?: string;
	readonly minSenderTrust?: 'any' | 'signed';
	/** If any are listed, only these verified user NKEYs may ask. */
	readonly allow: readonly string[];
	/** Signs receipts, in place of the login's seed. */
	readonly signingKey?: Signer;
	readonly heartbeatSeconds?: number;
	readonly answerWithinSeconds?: number;
};
