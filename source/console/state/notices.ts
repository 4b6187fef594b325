import {safeLine} from '../../core/text/safe.js';
import {Failure, type FailureReason, messageOf} from '../../library/protocol/failure.js';

const noticeMs = 8000;
const maxLogEntries = 1000;
const maxLength = 600;

export type Notice = {readonly text: string; readonly isError: boolean; readonly reason?: FailureReason};

export type LogEntry = {readonly at: number; readonly text: string};

/** What the console has to tell the person, beyond any one conversation. */
export class Notices {
	/** The outcome of the person's last act. It goes at the next key, or soon. */
	current?: Notice;
	/** Who joined and left, and what went wrong, oldest first. */
	readonly log: LogEntry[] = [];
	readonly #problems = new Map<string, {text: string; until: number; isDismissed: boolean}>();
	#currentUntil = 0;

	constructor(private readonly changed: () => void) {}

	/** Conditions that last, shown under the header until they pass or are dismissed. The newest is first. */
	get problems(): string[] {
		return [...this.#problems.values()].reverse().flatMap(({text, isDismissed}) => (isDismissed ? [] : text));
	}

	say(text: string, {isError = false, reason}: Partial<Notice> = {}): void {
		this.current = {text: safeLine(text, maxLength), isError, reason};
		// An error stays until a key shows that somebody is there to have read it.
		this.#currentUntil = isError ? Number.POSITIVE_INFINITY : performance.now() + noticeMs;
		this.changed();
	}

	readonly fail = (error: unknown): void =>
		this.say(messageOf(error), {isError: true, reason: error instanceof Failure ? error.reason : undefined});

	raise(kind: string, text: string, lastsMs = Number.POSITIVE_INFINITY): void {
		const known = this.#problems.get(kind);
		const problem = {text: safeLine(text, maxLength), until: performance.now() + lastsMs};
		const isRepeat = known?.text === problem.text;
		if (!isRepeat) this.#problems.delete(kind);
		this.#problems.set(kind, {...problem, isDismissed: isRepeat && known.isDismissed});
		if (isRepeat) return;
		this.record(problem.text);
		this.changed();
	}

	resolve(kind: string): void {
		if (this.#problems.delete(kind)) this.changed();
	}

	has(kind: string): boolean {
		return this.#problems.has(kind);
	}

	dismissProblems(): void {
		for (const problem of this.#problems.values()) problem.isDismissed = true;
	}

	record(text: string, at = Date.now()): void {
		if (this.log.push({at, text}) > 2 * maxLogEntries) this.log.splice(0, maxLogEntries);
	}

	expire(now: number): void {
		if (now >= this.#currentUntil) this.current = undefined;
		for (const [kind, {until}] of this.#problems) if (now >= until) this.#problems.delete(kind);
	}
}
