import {CancelledError} from '../../library/protocol/extensions.js';
import {type Notification, Notifier} from '../approvals/notifier.js';
import type {Log} from '../programs/log.js';
import type {Prompt} from '../programs/service.js';
import type {RunSession} from './messages.js';

/** How long the command may hold up the end of the process. It is stopped after as long in any case. */
const patienceMs = 10_000;

/** Runs the command of `run --notify` for what happens while no console is attached. */
export class Notifications {
	#notifier?: Notifier;
	#isAttended = false;
	/** The open questions of which the command has not heard, since a console was there to show them. */
	readonly #untold = new Set<Notification>();

	constructor(private readonly log: Log) {}

	use(command: string): void {
		this.#notifier = new Notifier(command, this.log);
	}

	setAttended(isAttended: boolean): void {
		this.#isAttended = isAttended;
		this.#tell();
	}

	/** Follows one prompt, whose questions it hears by standing in for its `ask`. */
	follow({address}: RunSession, {text, stream}: Prompt, answered: Promise<void>): void {
		const about = {id: stream.id, from: address, waitingFor: []};
		const {ask} = stream;
		stream.ask = (question, options) => {
			const asked: Notification = {event: 'asked', ...about, text: question, result: null};
			this.#untold.add(asked);
			this.#tell();
			return ask(question, options).finally(() => this.#untold.delete(asked));
		};

		const onEnded = (result: string): void => {
			if (!this.#isAttended) this.#notifier?.send({event: 'ended', ...about, text, result});
		};

		answered.then(
			() => onEnded('complete'),
			error => onEnded(error instanceof CancelledError ? 'cancelled' : 'error'),
		);
	}

	/** Waits for what has been sent, and sends no more. */
	async close(): Promise<void> {
		const notifier = this.#notifier;
		this.#notifier = undefined;
		await notifier?.close(patienceMs);
	}

	#tell(): void {
		if (this.#isAttended || !this.#notifier) return;
		for (const asked of this.#untold) this.#notifier.send(asked);
		this.#untold.clear();
	}
}
