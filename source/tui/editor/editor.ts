import {TextBuffer} from './buffer.js';
import {Folds} from './folds.js';
import {commandFor} from './keys.js';
import type {Screening} from './rows.js';
import {type EditorLayout, View} from './view.js';

const withLineFeeds = (text: string): string => text.replaceAll('\r\n', '\n');

/** A draft: multi-line text with readline's keys, undo, and long pastes folded. */
export class Editor {
	#folds = new Folds();
	#buffer = new TextBuffer();
	#view: View;
	#expanded = {held: '', text: ''};

	constructor(private readonly screening: Screening) {
		this.#view = new View(this.#buffer, this.#folds, screening);
	}

	/** The draft as it will be sent, with folded pastes in full. */
	get text(): string {
		const held = this.#buffer.text;
		if (held !== this.#expanded.held) this.#expanded = {held, text: this.#folds.expand(held)};
		return this.#expanded.text;
	}

	get isEmpty(): boolean {
		return this.#buffer.text === '';
	}

	/** What stands between the last space and the cursor. */
	get lastWord(): string {
		return this.#folds.expand(this.#buffer.text.slice(this.#lastWordStart, this.#buffer.cursor));
	}

	replaceLastWord(text: string): void {
		this.#buffer.replace(this.#lastWordStart, this.#buffer.cursor, this.#folds.escape(text));
	}

	set(text: string): void {
		if (text === this.text) this.#buffer.move(held => held.length);
		else this.#buffer.replace(0, this.#buffer.text.length, this.#folds.fold(withLineFeeds(text)));
	}

	clear(): void {
		this.set('');
	}

	/** Starts afresh, with nothing to undo. What was last cut can still be put back. */
	reset(): void {
		const lastCut = this.#folds.expand(this.#buffer.lastCut);
		this.#folds = new Folds();
		this.#buffer = new TextBuffer(this.#folds.fold(lastCut));
		this.#view = new View(this.#buffer, this.#folds, this.screening);
		this.#expanded = {held: '', text: ''};
	}

	insert(text: string): void {
		this.#buffer.type(this.#folds.escape(withLineFeeds(text)));
	}

	paste(text: string): void {
		this.#buffer.insert(this.#folds.fold(withLineFeeds(text)));
	}

	/** False for a key that is not for editing, and for up or down with no row to go to. */
	handleKey(name: string): boolean {
		const command = commandFor(name);
		return command !== undefined && command(this.#buffer, this.#view) !== false;
	}

	/** The rows around the cursor, safe to print. Up and down follow the latest width given here. */
	layout(width: number, maxRows: number): EditorLayout {
		return this.#view.layout(width, maxRows);
	}

	get #lastWordStart(): number {
		const before = this.#buffer.text.slice(0, this.#buffer.cursor);
		return Math.max(before.lastIndexOf(' '), before.lastIndexOf('\n')) + 1;
	}
}
