import {Deadline} from '../../library/protocol/deadline.js';
import type {Notification, Notifier} from './notifier.js';

type About = Omit<Notification, 'event' | 'result'>;

/** Tells the command of `--notify` of one request: when people are asked, at half time, and at the end. */
export class Notifications {
	waitingFor: readonly string[];
	readonly #reminder: Deadline;

	constructor(
		private readonly notifier: Notifier,
		private readonly about: About,
		withinMs: number,
	) {
		this.waitingFor = about.waitingFor;
		this.#send('asked');
		this.#reminder = new Deadline(withinMs / 2, () => this.#send('reminder'));
	}

	/** `isSettled` means that it got its answer, so that nobody is waited for. */
	end(result: string, {isSettled}: {isSettled: boolean}): void {
		this.#reminder.stop();
		if (isSettled) this.waitingFor = [];
		this.#send('ended', result);
	}

	#send(event: Notification['event'], result: string | null = null): void {
		this.notifier.send({event, ...this.about, waitingFor: this.waitingFor, result});
	}
}
