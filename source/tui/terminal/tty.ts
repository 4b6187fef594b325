import {type Input, InputDecoder} from './input.js';
import {alternateScrollIsOff, enterModes, leaveModes, mouseMode, type TerminalSettings} from './modes.js';
import {isWindowTitle} from './osc.js';

/** The terminal device: its input, its modes and its title, which are all ours between `take` and `release`. */
export class Tty {
	readonly #decoder: InputDecoder;
	#isTaken = false;
	#isGone = false;
	readonly #settings: TerminalSettings = {mouse: true, hadAlternateScroll: true};
	#title = '';

	constructor(
		onInput: (inputs: Input[]) => void,
		private readonly onHangUp: () => void,
	) {
		this.#decoder = new InputDecoder(onInput);
	}

	get isTaken(): boolean {
		return this.#isTaken;
	}

	/** These listeners stay for good, since the error from a last write arrives after it. */
	watchForHangUp(): void {
		process.stdin.on('end', this.#hangUp).on('error', this.#hangUp);
		process.stdout.on('error', this.#hangUp);
	}

	take(): void {
		if (this.#isTaken || this.#isGone) return;
		this.#isTaken = true;
		process.stdin.on('data', this.#read).resume().setRawMode(true);
		this.write(enterModes(this.#settings) + this.#title);
	}

	release(): void {
		if (!this.#isTaken) return;
		this.#isTaken = false;
		this.#decoder.stop();
		this.write(leaveModes(this.#settings));
		process.stdin.off('data', this.#read).pause();
		if (!this.#isGone) process.stdin.setRawMode(false);
	}

	setMouse(on: boolean): void {
		if (this.#isTaken && on !== this.#settings.mouse) this.write(on ? mouseMode.on : mouseMode.off);
		this.#settings.mouse = on;
	}

	/** A bell still rings while another program has the terminal, but a title waits for our return. */
	write(sequence: string): void {
		if (isWindowTitle(sequence)) {
			this.#title = sequence;
			if (!this.#isTaken) return;
		}

		if (sequence !== '' && !this.#isGone) process.stdout.write(sequence);
	}

	readonly #read = (bytes: Buffer): void => {
		if (bytes.includes(alternateScrollIsOff)) this.#settings.hadAlternateScroll = false;
		this.#decoder.push(bytes);
	};

	readonly #hangUp = (): void => {
		if (this.#isGone) return;
		this.#isGone = true;
		// An Enter that is still held back must not act after the person has left.
		this.#decoder.stop();
		this.onHangUp();
	};
}
