import type {Question} from '../../../core/calls/question.js';
import {Failure, messageOf} from '../../../library/protocol/failure.js';
import {note} from '../../script/output.js';
import {Keyboard} from './keyboard.js';

type Options = {
	readonly answer?: string;
	readonly isStdinUsed: boolean;
	/** The agent is left waiting for an answer that will not come. */
	onStuck(failure: Failure): void;
};

// The margin keeps the agent's words from passing for ours.
const show = ({query}: Question): void => note(`The agent asks:\n┃ ${query.prompt.replaceAll('\n', '\n┃ ')}`);

const send = (question: Question, text: string): Promise<unknown> =>
	question.answer(text).catch((error: unknown) => note(`Answer not delivered. ${messageOf(error)}`));

/** Gets a call's questions answered, by flag or on the terminal, one at a time and without holding up the reply. */
export class Answerer {
	readonly #over = new AbortController();
	#queue = Promise.resolve();
	#keyboard?: Keyboard;
	#wasInterrupted = false;

	constructor(private readonly options: Options) {}

	add(question: Question): void {
		if (this.options.answer === undefined) this.#keyboard ??= Keyboard.open(this.options.isStdinUsed);
		this.#queue = this.#queue.then(() => this.#getAnswered(question));
	}

	async close(): Promise<void> {
		this.#over.abort();
		await this.#queue;
		// Half an answer would otherwise be left for the shell to run.
		if (this.#wasInterrupted) await this.#keyboard?.discard(0);
	}

	async #getAnswered(question: Question): Promise<void> {
		const {answer} = this.options;
		if (question.isWaiting && this.#keyboard) return this.#ask(question, this.#keyboard);
		show(question);
		if (question.state === 'expired') return;
		if (question.state === 'unanswerable')
			return this.#giveUp('The agent gave no subject that is safe to answer its question on.');
		if (answer === undefined) {
			return this.#giveUp('The agent asked a question, and nobody could answer. Use a terminal, or --answer <text>.');
		}

		if (question.isWaiting) await send(question, answer);
		if (question.isWaiting) this.#giveUp('The answer may not have reached the agent.');
	}

	async #ask(question: Question, keyboard: Keyboard): Promise<void> {
		while (question.isWaiting) {
			await keyboard.discard();
			show(question);
			const line = await keyboard.readLine('Answer: ', this.#over.signal);
			this.#wasInterrupted = line === undefined;
			if (line === undefined) return this.#giveUp('The input ended, so the question was not answered.');
			await send(question, line);
		}
	}

	#giveUp(message: string): void {
		this.options.onStuck(new Failure('incomplete', message));
	}
}
