// Runs the command of `--notify`. A request reaches it only as JSON on stdin, and never in its command line.
import {spawn} from 'node:child_process';
import {once} from 'node:events';
import {setTimeout as sleep} from 'node:timers/promises';
import {messageOf} from '../../library/protocol/failure.js';
import {signalGroup} from '../programs/group.js';
import {guardOne} from '../programs/guard.js';
import {safeLine} from '../text/safe.js';
import {maskSeeds} from '../text/secrets.js';

export type Notification = {
	readonly event: 'asked' | 'reminder' | 'ended';
	/** The short ID that `inbox` and `approve` take. A request without a call ID has none. */
	readonly id: string | null;
	readonly text: string;
	/** The trusted name, or else the key, that signed the request. */
	readonly from: string | null;
	readonly waitingFor: readonly string[];
	readonly result: string | null;
};

const timeLimitMs = 10_000;
const maxQueued = 200;
const maxErrorLength = 300;

/** Runs one command at a time, so that `ended` never overtakes `asked`. It never throws. */
export class Notifier {
	#queue = Promise.resolve();
	#queued = 0;
	readonly #closed = new AbortController();

	/** `onProblem` never hears the command itself, which may hold a webhook's secret. */
	constructor(
		private readonly command: string,
		private readonly onProblem: (message: string) => void,
	) {}

	send(notification: Notification): void {
		const report = (problem: string): void =>
			this.onProblem(`--notify failed for the event "${notification.event}": ${problem}`);
		if (this.#queued >= maxQueued) {
			report(`${maxQueued} others were still waiting for the command.`);
			return;
		}

		this.#queued++;
		this.#queue = this.#queue
			.then(() => this.#run(`${JSON.stringify({...notification, text: maskSeeds(notification.text)})}\n`))
			.catch(error => report(messageOf(error)))
			.finally(() => this.#queued--);
	}

	/** Waits for what has been sent, and after `patienceMs` gives it up. */
	async close(patienceMs: number): Promise<void> {
		const timer = setTimeout(() => this.#closed.abort(), patienceMs);
		await this.#queue;
		clearTimeout(timer);
	}

	async #run(input: string): Promise<void> {
		if (this.#closed.signal.aborted) throw new Error('there was no time left to run the command.');
		// In a session of its own it cannot draw on our terminal, and all that it starts can be ended together.
		const child = spawn('/bin/sh', ['-c', this.command], {detached: true, stdio: ['pipe', 'ignore', 'pipe']});
		// The time limit below is ours to keep, so after kill -9 the guard ends the command in our place.
		const release = guardOne(child, process.env, this.onProblem);
		let [said, isStopped] = ['', false];
		const stop = (): void => {
			isStopped = true;
			if (child.pid) signalGroup(child.pid, 'SIGKILL');
		};

		const timer = setTimeout(stop, timeLimitMs);
		this.#closed.signal.addEventListener('abort', stop);
		try {
			// A command need not read its input.
			child.stdin.on('error', () => {}).end(input);
			child.stderr.setEncoding('utf8').on('data', text => {
				said = (said + text).slice(0, 4 * maxErrorLength);
			});
			const drained = new Promise(resolve => child.stderr.on('close', resolve));
			const [code, signal] = await once(child, 'exit');
			if (code === 0) return;
			if (isStopped) throw new Error('the command did not end in time, and was stopped.');
			// Something that it left in the background may hold stderr open.
			await Promise.race([drained, sleep(200)]);
			const ending = signal ? `died of ${signal}` : `exited with ${code}`;
			throw new Error(`the command ${ending}. ${safeLine(said, maxErrorLength)}`.trimEnd());
		} finally {
			release();
			clearTimeout(timer);
			this.#closed.signal.removeEventListener('abort', stop);
			child.stdin?.destroy();
			child.stderr?.destroy();
		}
	}
}
