import {openSync} from 'node:fs';
import type {Key} from 'node:readline';
import {setImmediate, setTimeout as sleep} from 'node:timers/promises';
import type {ReadStream} from 'node:tty';
import {dropLabel, showLabel} from '../../script/output.js';

const glanceMs = 20;
const pauseMs = 400;
const maxPauses = 5;

/**
 * Reads whole lines from the terminal, and only while a question is open. It edits them with readline, since the
 * terminal's own editor drops whatever is typed past 1,024 bytes on macOS, and 4,096 on Linux.
 */
export class Keyboard {
	#isGone = false;
	#onGone?: () => void;

	/** Gives nothing unless a person could both see a question and type. */
	static open(isStdinUsed: boolean): Keyboard | undefined {
		if (!process.stderr.isTTY) return undefined;
		if (!isStdinUsed) return process.stdin.isTTY ? new Keyboard(process.stdin) : undefined;
		try {
			// This and readline are loaded only for a person, so that scripts do not wait for them.
			const tty = process.getBuiltinModule('node:tty');
			return new Keyboard(new tty.ReadStream(openSync('/dev/tty', 'r')));
		} catch {
			return undefined;
		}
	}

	private constructor(private readonly input: ReadStream) {
		const leave = (): void => this.#leave();
		input.setEncoding('utf8').on('end', leave).on('error', leave);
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

	/** The next line, which is blank only with `takesBlank`. An end of input, a hang-up or `signal` gives nothing. */
	readLine(label: string, signal: AbortSignal, {takesBlank = false} = {}): Promise<string | undefined> {
		if (this.#isGone || signal.aborted) return Promise.resolve(undefined);
		return new Promise(resolve => {
			const {input} = this;
			const {createInterface} = process.getBuiltinModule('node:readline');
			const editor = createInterface({input, output: process.stderr, prompt: label, terminal: true, historySize: 0});
			/** Set while other output stands between the label and the cursor. */
			let reinviting: NodeJS.Timeout | undefined;
			const invite = (): void => {
				clearTimeout(reinviting);
				reinviting = undefined;
				showLabel(label, () => {
					clearTimeout(reinviting);
					reinviting = setTimeout(invite, pauseMs);
				});
				// readline redraws from as many rows up as its line took before, where the other output now is.
				if (editor.line) Object.assign(editor, {prevRows: 0}).prompt(true);
			};

			const onKey = (_text: string, {ctrl, name}: Key): void => {
				if (reinviting) invite();
				if (ctrl && name === 'd' && editor.cursor === editor.line.length) this.#leave();
			};

			const finish = (line?: string): void => {
				clearTimeout(reinviting);
				dropLabel(false);
				input.off('keypress', onKey);
				editor.removeAllListeners('line').close();
				signal.removeEventListener('abort', giveUp);
				this.#onGone = undefined;
				resolve(line);
			};

			const giveUp = (): void => finish();
			this.#onGone = giveUp;
			signal.addEventListener('abort', giveUp);
			input.prependListener('keypress', onKey);
			editor.on('error', giveUp).on('SIGINT', () => process.kill(process.pid, 'SIGINT'));
			editor.on('SIGCONT', () => editor.prompt(true));
			editor.on('line', line => {
				dropLabel(true);
				if (line.trim() === '' && !takesBlank) invite();
				else finish(line);
			});
			invite();
		});
	}

	#leave(): void {
		this.#isGone = true;
		this.#onGone?.();
	}
}
