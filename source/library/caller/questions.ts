import type {NatsConnection} from '@nats-io/transport-node';
import type {Delivery} from '../connection/delivery.js';
import {Repeater} from '../connection/repeater.js';
import {sha256} from '../identity/reply-digest.js';
import type {Agent} from '../protocol/agent.js';
import type {Chunk} from '../protocol/chunks.js';
import {type CallStanding, isOver} from '../protocol/standing.js';
import {createQuery, type Query} from './query.js';
import type {AnswerNotes, ReplyCheck} from './reply-check.js';

export const maxOpenQueries = 100;

/** For a reply that may be read again: the hashes of the answers given so far, by the subject that each went to. */
export type GivenAnswers = {
	get(subject: string): string | undefined;
	set(subject: string, hash: string): void;
	/** Hears the answers that any reader gives from now on. Returns the way to stop. */
	watch?(listener: (subject: string, hash: string) => void): () => void;
};

export type QuestionEvent =
	/** With `replaces`, the agent says that it still waits, so the answer to that query never reached it. */
	| {readonly type: 'query'; readonly query: Query; readonly replaces?: Query}
	/** The agent no longer waits for this answer. Only a host of ours says so, or another reader who has answered it. */
	| {readonly type: 'withdrawn'; readonly query: Query; readonly wasAnswered?: true};

type QueryChunk = Chunk & {type: 'query'};

type Asked = {
	readonly chunk: QueryChunk;
	readonly notes?: AnswerNotes;
	query: Query;
	isSending?: boolean;
	/** Sends its answer until the host says that the question is over. */
	repeater?: Repeater;
};

type Context = {
	readonly nc: NatsConnection;
	readonly agent: Agent;
	readonly check?: ReplyCheck;
	readonly answers?: GivenAnswers;
	isClosed(): boolean;
	send(subject: string, data: Uint8Array): Promise<Delivery>;
	onEvent(event: QuestionEvent): void;
	/** Hears whether a query now waits for the person, or no longer does. */
	onWaiting(query: Query, isWaiting: boolean): void;
};

/** The questions of one reply, kept in step with those that its host says are open. */
export class Questions {
	/** The latest word of a host that numbers its questions. */
	standing?: CallStanding;
	readonly #seen = new Set<number>();
	/** By number, the questions that the host has not said are over. */
	readonly #open = new Map<number, Asked>();
	readonly #unanswered = new Map<Query, Asked>();
	readonly #unwatch?: () => void;

	constructor(private readonly context: Context) {
		this.#unwatch = context.answers?.watch?.((subject, hash) => this.#onAnswer(subject, hash));
	}

	/** The open questions that have not arrived. */
	get missing(): number[] {
		return this.standing?.open.filter(number => !this.#seen.has(number)) ?? [];
	}

	/** Returns false if too many are open, so that this one is dropped. */
	add(chunk: QueryChunk): boolean {
		const {check, answers} = this.context;
		const number = check && chunk.number;
		if (number !== undefined && this.#seen.has(number)) return true;
		if (number !== undefined) this.#seen.add(number);
		const earlier = answers?.get(chunk.replySubject);
		const notes = check?.ask(chunk.prompt, earlier, number);
		if (this.#unanswered.size >= maxOpenQueries) return false;

		const asked = this.#withNewQuery({chunk, notes}, earlier !== undefined);
		this.context.onEvent({type: 'query', query: asked.query});
		if (number === undefined) return true;
		this.#open.set(number, asked);
		if (this.standing && isOver(number, this.standing)) this.#close(number, asked);
		return true;
	}

	/** `isCurrent` is false for a standing that is read back from storage. What was open then may be over now. */
	follow(standing: CallStanding, isCurrent: boolean): void {
		this.standing = standing;
		for (const [number, asked] of this.#open) {
			if (isOver(number, standing)) this.#close(number, asked);
			else if (isCurrent && standing.open.includes(number)) this.#reopenIfLost(asked);
		}
	}

	stop(): void {
		this.#unwatch?.();
		for (const {repeater} of this.#open.values()) repeater?.stop();
		this.#open.clear();
	}

	#withNewQuery(question: Omit<Asked, 'query'>, wasAnswered: boolean): Asked {
		const {nc, agent, isClosed, onWaiting} = this.context;
		const query = createQuery(question.chunk, {
			nc,
			agent,
			wasAnswered,
			isClosed,
			send: (text, data) => this.#answer(asked, text, data),
			onAnswered: () => this.#unanswered.delete(query) && onWaiting(query, false),
		});
		const asked: Asked = Object.assign(question, {query});
		if (query.canAnswer && !wasAnswered) {
			this.#unanswered.set(query, asked);
			onWaiting(query, true);
		}

		return asked;
	}

	async #answer(asked: Asked, text: string, data: Uint8Array): Promise<Delivery> {
		const {nc, send, answers} = this.context;
		const {replySubject, number = -1} = asked.chunk;
		asked.notes?.trying(sha256(text));
		// Noted first, in case we are killed in between. If it then never arrives, this host will say that it still waits.
		const isNotedFirst = this.#open.has(number);
		if (isNotedFirst) answers?.set(replySubject, sha256(text));
		asked.isSending = true;
		const delivery = await send(replySubject, data).finally(() => {
			asked.isSending = false;
		});
		if (delivery !== 'sent') return delivery;
		asked.notes?.sent();
		if (!isNotedFirst) answers?.set(replySubject, sha256(text));
		if (this.#open.has(number)) asked.repeater = new Repeater(nc, () => send(replySubject, data));
		return delivery;
	}

	#onAnswer(subject: string, hash: string): void {
		for (const [query, {chunk, notes, isSending}] of this.#unanswered) {
			if (chunk.replySubject !== subject || isSending) continue;
			notes?.trying(hash);
			this.#unanswered.delete(query);
			this.context.onWaiting(query, false);
			this.context.onEvent({type: 'withdrawn', query, wasAnswered: true});
		}
	}

	/** An answer is lost if the server refused it, or if the process that sent it has gone and so repeats it no more. */
	#reopenIfLost(asked: Asked): void {
		const {query: replaces, repeater} = asked;
		if (repeater || !replaces.canAnswer || this.#unanswered.has(replaces)) return;
		this.context.onEvent({type: 'query', query: this.#withNewQuery(asked, false).query, replaces});
	}

	#close(number: number, {query, repeater, isSending}: Asked): void {
		repeater?.stop();
		this.#open.delete(number);
		if (!this.#unanswered.delete(query)) return;
		this.context.onWaiting(query, false);
		if (!isSending) this.context.onEvent({type: 'withdrawn', query});
	}
}
