import type {BoundIdentity} from '../identity/agent-id.js';
import type {Signer} from '../identity/keys.js';
import {registrationMetadata} from '../identity/registration.js';
import {formatSize} from '../protocol/sizes.js';
import {protocolVersion, subjectFor} from '../protocol/subjects.js';
import type {AgentServiceOptions} from './options.js';

const ownKeys = ['agent', 'owner', 'session', 'protocol_version', 'user_nkey', 'account', 'id_sig', 'signing_nkey'];

export const signingKeyOf = ({signingKey, identity}: AgentServiceOptions): Signer | undefined =>
	signingKey ?? identity?.signer;

export const subjectOf = (verb: string, {agent, subjectToken = agent, owner, name}: AgentServiceOptions): string =>
	subjectFor(verb, {agent: subjectToken, owner, name});

/** The service's metadata (§3). Extras cannot pose as an identity, even where none is registered. */
export function serviceMetadata(options: AgentServiceOptions, identity?: BoundIdentity): Record<string, string> {
	const {agent, owner, session, extraMetadata = {}, signingKey} = options;
	return {
		...Object.fromEntries(Object.entries(extraMetadata).filter(([key]) => !ownKeys.includes(key))),
		agent,
		owner,
		...(session !== undefined && {session}),
		protocol_version: protocolVersion,
		...(signingKey && signingKey.user !== identity?.signer.user && {signing_nkey: signingKey.user}),
		...(identity && registrationMetadata(identity, {agent, owner, promptSubject: subjectOf('prompt', options)})),
	};
}

export const promptMetadata = (options: AgentServiceOptions, maxPayload: number): Record<string, string> => ({
	max_payload: formatSize(maxPayload),
	attachments_ok: String(options.attachmentsOk ?? true),
	min_sender_trust: options.minSenderTrust ?? 'any',
	extensions: signingKeyOf(options) ? 'cancel,receipt' : 'cancel',
});
