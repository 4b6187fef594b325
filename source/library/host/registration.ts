import {ownId, signingOf} from '../connection/signing.js';
import type {AgentId, BoundIdentity} from '../identity/agent-id.js';
import type {Signer} from '../identity/keys.js';
import {registrationMetadata} from '../identity/registration.js';
import {controlsExtension} from '../protocol/controls.js';
import {conversationExtension} from '../protocol/conversation.js';
import {Failure} from '../protocol/failure.js';
import {formatSize} from '../protocol/sizes.js';
import {protocolVersion, subjectFor} from '../protocol/subjects.js';
import type {AgentServiceOptions} from './options.js';

const ownKeys = ['agent', 'owner', 'session', 'protocol_version', 'user_nkey', 'account', 'id_sig', 'signing_nkey'];

export const signingKeyOf = ({signingKey, identity}: AgentServiceOptions): Signer | undefined =>
	signingKey ?? identity?.signer;

export const subjectOf = (verb: string, {agent, subjectToken = agent, owner, name}: AgentServiceOptions): string =>
	subjectFor(verb, {agent: subjectToken, owner, name});

/** An identity that signs, or else an ID that is only named. */
export type Registrant = {readonly identity?: BoundIdentity; readonly claim?: AgentId};

export async function registrantOf(
	{nc, identity}: AgentServiceOptions,
	onError: (error: unknown) => void,
): Promise<Registrant> {
	if (!identity) return {};
	if (identity.signer) {
		const signing = await signingOf(nc, identity);
		if (!signing.signs) throw new Failure('invalid', `Cannot host with this identity. ${signing.remedy}`);
		return {identity: signing.identity};
	}

	const claim = await ownId(nc);
	if (!claim) onError(new Failure('invalid', "The registration names no key: this connection's ID is not known."));
	return {claim};
}

/** The service's metadata (§3). Extras cannot pose as an identity, even where none is registered. */
export function serviceMetadata(options: AgentServiceOptions, {identity, claim}: Registrant): Record<string, string> {
	const {agent, owner, session, extraMetadata = {}, signingKey} = options;
	return {
		...Object.fromEntries(Object.entries(extraMetadata).filter(([key]) => !ownKeys.includes(key))),
		agent,
		owner,
		...(session !== undefined && {session}),
		protocol_version: protocolVersion,
		...(signingKey && signingKey.user !== identity?.signer.user && {signing_nkey: signingKey.user}),
		...(claim && {user_nkey: claim.user, account: claim.account}),
		...(identity && registrationMetadata(identity, {agent, owner, promptSubject: subjectOf('prompt', options)})),
	};
}

export const promptMetadata = (options: AgentServiceOptions, maxPayload: number): Record<string, string> => ({
	max_payload: formatSize(maxPayload),
	attachments_ok: String(options.attachmentsOk ?? true),
	min_sender_trust: options.minSenderTrust ?? 'any',
	extensions: [
		'cancel',
		'checkpoint',
		...(options.conversations ? [conversationExtension] : []),
		...(options.onControls ? [controlsExtension] : []),
		...(signingKeyOf(options) ? ['receipt'] : []),
	].join(','),
});
