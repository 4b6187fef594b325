import type {Signer} from '../../library/identity/keys.js';
import type {TrustedKeys} from '../trust/trusted-keys.js';

/** How the person appears on the bus in host mode. */
export type HostSettings = {
	readonly owner?: string;
	readonly name?: string;
	readonly description?: string;
	readonly minSenderTrust?: 'any' | 'signed';
	/** If any are listed, only these names, groups and keys may ask, by the key list as it is at each request. */
	readonly allow: readonly string[];
	/** The names, groups and keys that may cancel any prompt, by the key list as it is at each cancel. */
	readonly operators?: readonly string[];
	readonly trusted?: TrustedKeys;
	/** Signs receipts, in place of the login's seed. */
	readonly signingKey?: Signer;
	readonly heartbeatSeconds?: number;
	readonly answerWithinSeconds?: number;
};
