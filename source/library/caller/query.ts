import type {NatsConnection} from '@nats-io/transport-node';
import type {Delivery} from '../connection/delivery.js';
import type {Agent} from '../protocol/agent.js';
import type {Chunk} from '../protocol/chunks.js';
import type {QuestionForm} from '../protocol/controls.js';
import {type Attachment, encodeEnvelope} from '../protocol/envelope.js';
import {Failure} from '../protocol/failure.js';
import {isAnswerable} from '../protocol/subjects.js';
import {checkAttachmentsOk, checkSize, payloadLimit} from './request.js';

/** A question that an agent asks in the middle of its reply (§7). */
export type Query = QuestionForm & {
	readonly id: string;
	readonly prompt: string;
	readonly attachments: readonly Attachment[];
	/** False when the agent gave no subject that is safe to answer on. */
	readonly canAnswer: boolean;
	/** True in a reply that is read again, if it had its answer before. */
	readonly wasAnswered: boolean;
	/**
	 * Can be called again only after it rejects, which means that nothing was sent, or gives `unconfirmed`.
	 * Once the agent has ended its reply, it sends nothing and gives `not delivered`.
	 */
	answer(text: string, attachments?: readonly Attachment[]): Promise<Delivery>;
};

type Context = {
	nc: NatsConnection;
	agent: Agent;
	wasAnswered: boolean;
	isClosed(): boolean;
	send(text: string, data: Uint8Array): Promise<Delivery>;
	onAnswered(): void;
};

export function createQuery(
	chunk: Chunk & {type: 'query'},
	{nc, agent, wasAnswered, isClosed, send, onAnswered}: Context,
): Query {
	const canAnswer = isAnswerable(chunk.replySubject);
	let isTaken = wasAnswered;

	async function answer(text: string, attachments: readonly Attachment[] = []): Promise<Delivery> {
		if (!canAnswer) throw new Failure('invalid', 'This query has no subject that is safe to answer on.');
		if (isTaken) throw new Failure('invalid', 'This query has been answered already.');
		if (text === '') throw new Failure('invalid', 'An answer needs some text.');
		if (isClosed()) return 'not delivered';
		if (attachments.length > 0) checkAttachmentsOk(agent);
		const data = encodeEnvelope({prompt: text, attachments});
		checkSize(data.length, payloadLimit(nc, agent));

		isTaken = true;
		let delivery: Delivery = 'unconfirmed';
		try {
			delivery = await send(text, data);
			return delivery;
		} finally {
			isTaken = delivery !== 'unconfirmed';
			if (isTaken) onAnswered();
		}
	}

	const {id, prompt, attachments, choices, isPermission} = chunk;
	return {id, prompt, attachments, choices, isPermission, canAnswer, wasAnswered, answer};
}
