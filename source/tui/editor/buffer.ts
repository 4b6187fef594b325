import type {Motion} from './motions.js';

type Change = {start: number; removed: string; insertedLength: number; cursor: number};

const maxUndo = 500;

/** Text, a cursor, and what readline remembers about them: changes to undo and the last text cut. */
export class TextBuffer {
	text = '';
	cursor = 0;
	readonly #changes: Change[] = [];
	/** Typing and cutting add to the step before, when that was of the same kind. */
	#last: 'type' | 'cut' | undefined;

	constructor(public lastCut = '') {}

	move(motion: Motion): void {
		this.cursor = motion(this.text, this.cursor);
		this.#last = undefined;
	}

	replace(start: number, end: number, inserted: string): void {
		this.#last = undefined;
		if (start === end && inserted === '') return;
		const removed = this.text.slice(start, end);
		// A slice would keep the whole of this version of the text alive.
		this.#changes.push({
			start,
			removed: structuredClone(removed),
			insertedLength: inserted.length,
			cursor: this.cursor,
		});
		if (this.#changes.length > maxUndo) this.#changes.shift();
		this.#splice(start, end, inserted);
	}

	insert(text: string): void {
		this.replace(this.cursor, this.cursor, text);
	}

	/** Like `insert`, but undone a word at a time. */
	type(text: string): void {
		const change = this.#changes.at(-1);
		const startsWord = /\s/.test(this.text.charAt(this.cursor - 1)) && /\S/.test(text);
		if (change && this.#last === 'type' && !startsWord) {
			change.insertedLength += text.length;
			this.#splice(this.cursor, this.cursor, text);
		} else this.insert(text);
		if (text !== '') this.#last = 'type';
	}

	delete(motion: Motion): string {
		const target = motion(this.text, this.cursor);
		const [start, end] = target < this.cursor ? [target, this.cursor] : [this.cursor, target];
		const removed = this.text.slice(start, end);
		this.replace(start, end, '');
		return removed;
	}

	cut(motion: Motion): void {
		const earlier = this.#last === 'cut' ? this.lastCut : '';
		const from = this.cursor;
		const removed = this.delete(motion);
		if (earlier + removed === '') return;
		this.lastCut = this.cursor < from ? removed + earlier : earlier + removed;
		this.#last = 'cut';
	}

	undo(): void {
		this.#last = undefined;
		const change = this.#changes.pop();
		if (!change) return;
		this.#splice(change.start, change.start + change.insertedLength, change.removed);
		this.cursor = change.cursor;
	}

	#splice(start: number, end: number, inserted: string): void {
		this.text = this.text.slice(0, start) + inserted + this.text.slice(end);
		this.cursor = start + inserted.length;
	}
}
