import {type AgentId, type BoundIdentity, toAgentId} from './agent-id.js';
import {signText, verifyText} from './keys.js';

export type Trust = 'verified' | 'claimed' | 'unsigned';

type Registration = {readonly agent: string; readonly owner: string; readonly promptSubject: string};
type Metadata = Readonly<Record<string, string>>;

const signedText = ({account, user}: AgentId, {agent, owner, promptSubject}: Registration): string =>
	`AGENT-ID-V1\n${user}\n${account}\n${agent}\n${owner}\n${promptSubject}\n`;

/** The service metadata that ties a registration to a key. */
export function registrationMetadata(
	{signer, account}: BoundIdentity,
	registration: Registration,
): {user_nkey: string; account: string; id_sig: string} {
	const {user} = signer;
	return {user_nkey: user, account, id_sig: signText(signer, signedText({account, user}, registration))};
}

/** The ID that a registration states, whether or not it can prove it. */
export const claimedId = (metadata: Metadata): AgentId | undefined => toAgentId(metadata.account, metadata.user_nkey);

export function registrationTrust(metadata: Metadata, promptSubject: string): Trust {
	const id = claimedId(metadata);
	if (!id) return 'unsigned';
	const {agent, owner, id_sig: signature} = metadata;
	if (agent === undefined || owner === undefined || signature === undefined) return 'claimed';
	// With a newline in a field, one signature would cover several different registrations.
	if (`${agent}${owner}${promptSubject}`.includes('\n')) return 'claimed';
	return verifyText(id.user, signedText(id, {agent, owner, promptSubject}), signature) ? 'verified' : 'claimed';
}
