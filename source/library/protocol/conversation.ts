// The extension `conversation`: prompts that one sender gives the same name belong together.
import {randomBytes} from 'node:crypto';
import {sha256} from '../identity/reply-digest.js';
import type {Envelope} from './envelope.js';
import {ProtocolError} from './failure.js';

/** The name of the extension that an endpoint advertises, and of its field in the envelope. */
export const conversationExtension = 'conversation';

/** Nothing but secrecy keeps an unverified sender's conversation from others. */
export const leastUnverifiedLength = 22;

export const isConversationName = (value: unknown): value is string =>
	typeof value === 'string' && /^[\w-]{1,64}$/.test(value);

/** A random name, which any sender may use. */
export const newConversationName = (): string => randomBytes(16).toString('hex');

export type NamedConversation = {
	/** The conversation's name as the sender gave it. Another sender may use the same name. */
	readonly name: string;
	/** Stable for this sender and name, and safe as a file's name. */
	readonly id: string;
};

/** The conversation that a request names, if any. `senderKey` is missing unless verified. Throws for a bad name. */
export function conversationOf({extras}: Envelope, senderKey: string | undefined): NamedConversation | undefined {
	const name = extras[conversationExtension] ?? undefined;
	if (name === undefined) return undefined;
	if (!isConversationName(name)) throw new ProtocolError('conversation must be 1 to 64 letters, digits, - and _');
	if (senderKey === undefined && name.length < leastUnverifiedLength) {
		throw new ProtocolError(
			`an unsigned request's conversation must be random, and ${leastUnverifiedLength} characters or more`,
		);
	}

	return {name, id: sha256(`${senderKey ?? ''} ${name}`).slice(0, 32)};
}
