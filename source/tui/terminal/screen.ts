import type {ReactElement} from 'react';
import {Frames} from './frames.js';
import type {Input} from './input.js';
import {type Cursor, Painter} from './painter.js';
import {ignoreInterrupts, stopUntilContinued} from './signals.js';
import {Tty} from './tty.js';

export type ScreenHandlers = {
	/** Takes the keys, clicks and pastes of one read from the terminal. */
	onInput(inputs: Input[]): void;
	/** The screen was resized or lost: call `draw` again. */
	onRedraw(): void;
	/** The process was stopped, for any length of time, and runs again. */
	onResume(): void;
	onHangUp(): void;
};

/** The full-screen terminal. However the program leaves it, the shell gets it back as it was. */
export class Screen {
	readonly #painter = new Painter();
	readonly #tty: Tty;
	readonly #frames = new Frames({size: () => this.size, onUnmount: () => this.close()});
	#isOpen = false;

	constructor(private readonly handlers: ScreenHandlers) {
		this.#tty = new Tty(
			inputs => handlers.onInput(inputs),
			() => this.#isOpen && handlers.onHangUp(),
		);
	}

	get size(): {columns: number; rows: number} {
		return {columns: process.stdout.columns || 80, rows: process.stdout.rows || 24};
	}

	open(): void {
		if (this.#isOpen) return;
		this.#isOpen = true;
		this.#listen('on');
		this.#tty.watchForHangUp();
		this.#tty.take();
	}

	/** Paints before it returns. Without a position, the cursor is hidden. */
	draw(element: ReactElement, cursor?: Cursor): void {
		if (!this.#tty.isTaken) return;
		this.#tty.write(this.#painter.paint(this.#frames.render(element), this.size.rows, cursor));
	}

	readonly redraw = (): void => {
		this.#painter.forget();
		if (this.#tty.isTaken) this.handlers.onRedraw();
	};

	setMouse(on: boolean): void {
		this.#tty.setMouse(on);
	}

	write(sequence: string): void {
		if (this.#isOpen) this.#tty.write(sequence);
	}

	suspend(): void {
		if (this.#isOpen && process.platform !== 'win32') this.#stop('job');
	}

	/** Lends the terminal to another program. Meanwhile `draw` does nothing. */
	async handOver<T>(run: () => Promise<T>): Promise<T> {
		this.#tty.release();
		const heedInterrupts = ignoreInterrupts();
		try {
			return await run();
		} finally {
			heedInterrupts();
			if (this.#isOpen) this.#takeBack();
		}
	}

	readonly close = (): void => {
		if (!this.#isOpen) return;
		this.#isOpen = false;
		this.#listen('off');
		this.#tty.release();
		this.#frames.unmount();
	};

	#listen(method: 'on' | 'off'): void {
		process[method]('exit', this.close);
		process[method]('SIGTSTP', this.#stopAlone);
		process[method]('SIGCONT', this.#continue);
		process.stdout[method]('resize', this.redraw);
	}

	#takeBack(): void {
		this.#tty.take();
		// A resize is signalled only to the job in the foreground, which may not have been us.
		process.emit('SIGWINCH', 'SIGWINCH');
		this.redraw();
	}

	#stop(target: 'job' | 'process'): void {
		this.#resumeAfter(() => stopUntilContinued(target));
	}

	#resumeAfter(pause?: () => void): void {
		const wasTaken = this.#tty.isTaken;
		this.#tty.release();
		pause?.();
		if (wasTaken) this.#takeBack();
		this.handlers.onResume();
	}

	readonly #stopAlone = (): void => this.#stop('process');

	/** SIGSTOP gives no warning, and the shell has set its own modes since. */
	readonly #continue = (): void => this.#resumeAfter();
}
