import {Writable} from 'node:stream';
import {type Instance, render} from 'ink';
import {Component, createElement, type ReactElement, type ReactNode} from 'react';

type Handlers = {
	size(): {columns: number; rows: number};
	/** Ink unmounts just before an unhandled signal kills the process, when no 'exit' event comes. */
	onUnmount(): void;
};

/** Left to itself, Ink would draw a render error and then stop drawing, with the program still running. */
class Root extends Component<{onUnmount(): void; children?: ReactNode}, {failed: boolean}> {
	override state = {failed: false};

	static getDerivedStateFromError() {
		return {failed: true};
	}

	override componentDidCatch(error: unknown): void {
		process.nextTick(() => {
			throw error;
		});
	}

	override componentWillUnmount(): void {
		this.props.onUnmount();
	}

	override render(): ReactNode {
		return this.state.failed ? null : this.props.children;
	}
}

/** Runs Ink against a stream of our own, to get each frame as text while the terminal stays ours. */
export class Frames {
	#latest = '';
	#ink: Instance | undefined;

	constructor(private readonly handlers: Handlers) {}

	render(element: ReactElement): string {
		const root = createElement(Root, {onUnmount: this.handlers.onUnmount}, element);
		if (this.#ink) this.#ink.rerender(root);
		else this.#ink = this.#mount(root);
		return this.#latest;
	}

	unmount(): void {
		this.#ink?.unmount();
		this.#ink = undefined;
	}

	#mount(root: ReactElement): Instance {
		const sink = new Writable({
			decodeStrings: false,
			write: (frame: string, _encoding, done) => {
				this.#latest = frame;
				done();
			},
		});
		const stdout = Object.defineProperties(sink, {
			columns: {get: () => this.handlers.size().columns},
			rows: {get: () => this.handlers.size().rows},
		});
		return render(root, {
			stdout: stdout as NodeJS.WriteStream,
			// In this mode Ink writes each frame whole, unthrottled and without cursor movements.
			debug: true,
			interactive: true,
			isScreenReaderEnabled: false,
			exitOnCtrlC: false,
			patchConsole: false,
		});
	}
}
