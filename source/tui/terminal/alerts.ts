import {osc, throughTmux, windowTitle} from './osc.js';

const quietPeriod = 5000;
const maxNews = 3;

/** Tells a person who is looking elsewhere that something waits: by title, bell and desktop notification. */
export class Alerts {
	#waiting: number | undefined;
	#quiet: NodeJS.Timeout | undefined;
	#heldBack: string[] = [];
	#heldNews: string[] = [];

	constructor(
		private readonly name: string,
		private readonly write: (sequence: string) => void,
		private readonly env: NodeJS.ProcessEnv = process.env,
	) {}

	setWaiting(count: number): void {
		if (count === this.#waiting) return;
		this.#waiting = count;
		this.write(windowTitle(count > 0 ? `(${count} waiting) ${this.name}` : this.name));
	}

	/** One that comes too soon after another is held back. Then it is dropped if nothing waits, unless it `isNews`. */
	notify(text: string, {isNews = false} = {}): void {
		if (this.#quiet) {
			(isNews ? this.#heldNews : this.#heldBack).push(text);
			return;
		}

		// The name comes first because some terminals read a leading number as a command.
		const notification = osc(`9;${this.name}: ${text.replace(/\p{Cc}/gu, ' ')}`);
		this.write(`\x07${this.env.TMUX ? throughTmux(notification) : notification}`);
		this.#quiet = setTimeout(() => this.#catchUp(), quietPeriod).unref();
	}

	stop(): void {
		clearTimeout(this.#quiet);
		this.#quiet = undefined;
		this.#heldBack = [];
		this.#heldNews = [];
	}

	#catchUp(): void {
		const [first, second] = this.#heldBack;
		const texts = this.#heldNews.slice(0, maxNews);
		if (first !== undefined && this.#waiting) texts.unshift(second === undefined ? first : `${this.#waiting} waiting`);
		this.stop();
		if (texts.length > 0) this.notify(texts.join('; '));
	}
}
