import {isAccountKey, isUserKey, type Signer} from './keys.js';

/** A signature proves `user` only. `account` is the signer's word. */
export type AgentId = {readonly account: string; readonly user: string};

export type Identity = {
	readonly signer: Signer;
	/** The account to sign as, for servers that cannot tell a connection its account. */
	readonly account?: string;
	/** A display name. It is not signed, so it proves nothing. */
	readonly name?: string;
};

export type BoundIdentity = Identity & {readonly account: string};

function isAccount(text: string): boolean {
	if (text.length === 56 && text.startsWith('A')) return isAccountKey(text);
	return text === '$G' || /^[\w-]+$/.test(text);
}

/** Other hosts take longer names from others, but give their own connection no identity under one. */
export const isOwnAccount = (text: string): boolean => text.length <= 64 && isAccount(text);

export function toAgentId(account: unknown, user: unknown): AgentId | undefined {
	const isValid = typeof account === 'string' && typeof user === 'string' && isAccount(account) && isUserKey(user);
	return isValid ? {account, user} : undefined;
}

export function parseAgentId(text: string): AgentId | undefined {
	const parts = text.split('.', 3);
	return parts.length === 2 ? toAgentId(parts[0], parts[1]) : undefined;
}

export const formatAgentId = (id: AgentId): string => `${id.account}.${id.user}`;
