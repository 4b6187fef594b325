import type {Query} from '../../../library/caller/query.js';
import type {Delivery} from '../../../library/connection/delivery.js';
import {Failure, messageOf} from '../../../library/protocol/failure.js';
import {note} from '../../script/output.js';
import {Keyboard} from './keyboard.js';
import type {Reporter} from './reporter.js';

type Context = {
	readonly answer?: string;
	readonly isStdinUsed: boolean;
	readonly reporter: Reporter;
	/** The agent is left waiting for an answer that will not come. */
	onStuck(failure: Failure): void;
};

const incomplete = (message: string): Failure => new Failure('incomplete', message);

// The margin keeps the agent's words from passing for ours.
const show = ({prompt}: Query): void => note(`The agent asks:\n┃ ${prompt.replaceAll('\n', '\n┃ ')}`);

/** Gets a reply's queries answered, one at a time, without holding up the reply. */
export class Questions {
	readonly #over = new AbortController();
	#queue = Promise.resolve();
	#keyboard?: Keyboard;
	#failure?: Failure;

	constructor(private readonly context: Context) {}

	/** Throws if nobody could answer it. */
	add(query: Query): void {
		const {answer, isStdinUsed} = this.context;
		if (answer === undefined) this.#keyboard ??= Keyboard.open(isStdinUsed);
		const keyboard = this.#keyboard;
		if (query.canAnswer && answer !== undefined) this.#enqueue(() => this.#answerWith(query, answer));
		else if (query.canAnswer && keyboard) this.#enqueue(() => this.#ask(query, keyboard));
		else {
			show(query);
			if (!query.canAnswer) throw incomplete('The agent gave no subject that is safe to answer its question on.');
			throw incomplete('The agent asked a question, and nobody could answer. Use a terminal, or --answer <text>.');
		}
	}

	/** Ends the asking. Gives a failure unless every question's answer was sent. */
	async close(): Promise<Failure | undefined> {
		this.#over.abort();
		await this.#queue;
		// Half an answer would otherwise be left for the shell to run.
		if (this.#failure) await this.#keyboard?.discard(0);
		return this.#failure;
	}

	#enqueue(task: () => Promise<void>): void {
		this.#queue = this.#queue.then(task);
	}

	async #answerWith(query: Query, answer: string): Promise<void> {
		show(query);
		if (this.#over.signal.aborted) this.#expire();
		else if (!(await this.#send(query, answer))) this.#giveUp('The answer may not have reached the agent.');
	}

	async #ask(query: Query, keyboard: Keyboard): Promise<void> {
		const {signal} = this.#over;
		do {
			if (!signal.aborted) await keyboard.discard();
			show(query);
			const line = await keyboard.readLine('Answer: ', signal);
			if (signal.aborted) return this.#expire();
			if (line === undefined) return this.#giveUp('The input ended, so the question was not answered.');
			if (await this.#send(query, line)) return;
		} while (!signal.aborted);
		this.#failure ??= incomplete('The answer may not have reached the agent.');
	}

	/** False if the agent may still be waiting for it. */
	async #send(query: Query, text: string): Promise<boolean> {
		let delivery: Delivery;
		try {
			delivery = await query.answer(text);
		} catch (error) {
			this.context.reporter.answered(query, 'not delivered', messageOf(error));
			return false;
		}

		this.context.reporter.answered(query, delivery, delivery === 'unconfirmed' ? 'The connection broke first.' : '');
		if (delivery === 'not delivered') this.#failure ??= incomplete('The agent had stopped waiting for an answer.');
		return delivery !== 'unconfirmed';
	}

	#expire(): void {
		this.#failure ??= incomplete('The reply ended first, so a question expired unanswered.');
	}

	#giveUp(message: string): void {
		this.#failure ??= incomplete(message);
		if (!this.#over.signal.aborted) this.context.onStuck(incomplete(message));
	}
}
