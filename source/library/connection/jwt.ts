import {type AgentId, toAgentId} from '../identity/agent-id.js';
import {isObject, parseObject} from '../protocol/json.js';

export type UserJwt = {readonly token: string; readonly id: AgentId; readonly expiresAt?: number};

/** Finds the user JWT in a creds file or a bare token. Its signature is the server's to judge. */
export function findJwt(text: string): UserJwt | undefined {
	const [, token, body = ''] = /(?:^|\s)(eyJ[\w-]+\.([\w-]+)\.[\w-]+)(?=\s|$)/.exec(text) ?? [];
	const claims = parseObject(Buffer.from(body, 'base64url'));
	if (!token || !claims) return undefined;
	const id = toAgentId((isObject(claims.nats) && claims.nats.issuer_account) || claims.iss, claims.sub);
	const expiresAt = typeof claims.exp === 'number' && claims.exp > 0 ? claims.exp * 1000 : undefined;
	return id && {token, id, expiresAt};
}
