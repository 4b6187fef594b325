import {openSync} from 'node:fs';
import {setImmediate, setTimeout as sleep} from 'node:timers/promises';
import {ReadStream} from 'node:tty';
import {dropLabel, note, showLabel} from '../../script/output.js';

const glanceMs = 20;
const pauseMs = 400;
const maxPauses = 5;
/** The terminal's line editor silently drops whatever is typed past this. */
const maxLineBytes = 4095;

/** Reads whole lines from the terminal, with its own line editing, and only while a question is open. */
export class Keyboard {
	#isGone = false;
	#onGone?: () => void;

	/** Gives nothing unless a person could both see a question and type. */
	static open(isStdinUsed: boolean): Keyboard | undefined {
		if (!process.stderr.isTTY) return undefined;
		if (!isStdinUsed) return process.stdin.isTTY ? new Keyboard(process.stdin) : undefined;
		try {
			return new Keyboard(new ReadStream(openSync('/dev/tty', 'r')));
		} catch {
			return undefined;
		}
	}

	private constructor(private readonly input: ReadStream) {
		const onGone = (): void => {
			this.#isGone = true;
			this.#onGone?.();
		};

		input.setEncoding('utf8').on('end', onGone).on('error', onGone);
	}

	/** Drops all that has been typed. If there was any, it waits for a pause, so as not to split a sentence. */
	async discard(pauses = maxPauses): Promise<void> {
		if (this.#isGone) return;
		let isTyping = false;
		const onData = (text: string): void => {
			isTyping = true;
			if (text.includes('\x03')) process.kill(process.pid, 'SIGINT');
		};

		// A line with no Enter yet can be read only in raw mode.
		this.input.setRawMode(true).on('data', onData).resume();
		for (let round = 0; round === 0 || (isTyping && round <= pauses); round++) {
			isTyping = false;
			await sleep(round === 0 ? glanceMs : pauseMs);
			await setImmediate();
		}

		this.input.off('data', onData).pause().setRawMode(false);
	}

	/** The next line that is not blank. Only Enter ends one: an end of input, a hang-up or `signal` gives nothing. */
	readLine(label: string, signal: AbortSignal): Promise<string | undefined> {
		if (this.#isGone || signal.aborted) return Promise.resolve(undefined);
		return new Promise(resolve => {
			let typed = '';
			let timer: NodeJS.Timeout | undefined;
			const invite = (): void => {
				clearTimeout(timer);
				showLabel(label, () => {
					clearTimeout(timer);
					timer = setTimeout(invite, pauseMs);
				});
			};

			const finish = (line?: string): void => {
				clearTimeout(timer);
				dropLabel(false);
				this.input.off('data', onData).pause();
				signal.removeEventListener('abort', giveUp);
				this.#onGone = undefined;
				resolve(line);
			};

			const onData = (text: string): void => {
				typed += text;
				if (!typed.includes('\n')) return;
				const line = typed.slice(0, typed.indexOf('\n'));
				typed = '';
				dropLabel(true);
				const isCut = Buffer.byteLength(line) >= maxLineBytes;
				if (isCut) note('The terminal cut that line short, so it was not sent.');
				if (isCut || line.trim() === '') invite();
				else finish(line);
			};

			const giveUp = (): void => finish();
			this.#onGone = giveUp;
			signal.addEventListener('abort', giveUp);
			this.input.on('data', onData).resume();
			invite();
		});
	}
}
