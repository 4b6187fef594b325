import {isDeepStrictEqual} from 'node:util';
import {blankRunAt, textSection, withByteEscapes} from '../../core/inbox/contents.js';
import {safeLine} from '../../core/text/safe.js';
import {count} from '../../core/text/words.js';
import {Viewport} from '../../tui/viewport.js';
import type {Conversation} from '../state/conversation.js';
import {Review} from './review.js';

/** How many lines the cursor keeps between itself and the edge of the window. */
const margin = 3;

/** A line that can be commented on. `place` is such as `src/app.ts:12`. */
type Subject = {readonly place: string; readonly code: string};

export type DiffOptions = {
	readonly title: string;
	readonly notes?: readonly string[];
	/** What a yes to this diff would do. */
	readonly offer?: {readonly question: string; onYes(): Promise<void>};
};

/** An agent's changes under review, with a cursor. Comments go straight into the draft, where they cannot be lost. */
export class ShownDiff extends Review {
	readonly viewport = new Viewport({blocks: () => this.blocks});
	readonly openedAt = performance.now();
	/** By line. `entry` is what the draft was given. */
	readonly comments = new Map<number, {text: string; entry: string}>();
	/** Whether the draft holds nothing but the comments, so that it can be sent unseen. */
	readonly hasDraftAlone: boolean;
	protected override readonly hasCursor = true;
	readonly #lines: readonly string[];
	#cursor: number;

	constructor(
		readonly conversation: Conversation,
		private readonly patch: Uint8Array,
		public options: DiffOptions,
	) {
		const {text} = textSection(withByteEscapes(patch));
		const binaries = text.match(/^Binary files .* differ$/gm)?.length ?? 0;
		const notes = [
			...(options.notes ?? []),
			...(binaries > 0 ? [`${count(binaries, 'binary file')} cannot be shown`] : []),
		];
		super([{kind: 'file', text, notes: notes.map(note => safeLine(note, 1000))}]);
		this.#lines = text.split('\n');
		this.#cursor = (this.document.hunks[0] ?? -1) + 1;
		this.hasDraftAlone = conversation.draft.isEmpty;
		this.viewport.toTop();
	}

	/** It stays in the window, however that was scrolled. */
	get cursor(): number {
		const {first = 0, last = this.#cursor} = this.linesInView(this.viewport) ?? {};
		return Math.max(first, Math.min(last, this.#cursor));
	}

	/** This same review with other options, unless it would now show something else. */
	reopened(patch: Uint8Array, options: DiffOptions): ShownDiff | undefined {
		if (!isDeepStrictEqual([patch, options.notes], [this.patch, this.options.notes])) return undefined;
		this.options = options;
		return this;
	}

	override currentLine(): number {
		return this.cursor;
	}

	override goTo(viewport: Viewport, line: number): void {
		this.#cursor = line;
		super.goTo(viewport, line);
	}

	/** True if the window must scroll with it. */
	moveCursor(step: number): boolean {
		const {first = 0, last = 0} = this.linesInView(this.viewport) ?? {};
		this.#cursor = this.cursor + step;
		return Math.abs(step) > 1 || (step > 0 ? this.#cursor > last - margin : this.#cursor < first + margin);
	}

	/** Goes to the next line that holds the needle, or the previous for -1. */
	find(direction: -1 | 1): boolean {
		const needle = this.viewport.needle.toLowerCase();
		const hits = [...this.#numbered()].filter(({text}) => text.toLowerCase().includes(needle));
		const {cursor} = this;
		const hit = direction > 0 ? hits.find(({line}) => line > cursor) : hits.findLast(({line}) => line < cursor);
		if (hit) this.goTo(this.viewport, hit.line);
		return hit !== undefined;
	}

	/** A line of a file's header stands for the whole file. */
	subjectAt(wanted: number): Subject {
		const file = this.document.files.findLast(({line}) => line <= wanted);
		const [before = '', after = before] = file?.name.split(' → ') ?? [];
		let numbers: {old: number; new: number} | undefined;
		for (const {line, text, length} of this.#numbered()) {
			const hunk = /^@@ -(\d+)\S* \+(\d+)/.exec(text);
			if (hunk) numbers = {old: Number(hunk[1]), new: Number(hunk[2])};
			else if (line === file?.line) numbers = undefined;
			if (line === wanted && numbers) {
				const place = text.startsWith('-') ? `${before}:${numbers.old} (removed)` : `${after}:${numbers.new}`;
				return {place, code: /^[-+ ]/.test(text) ? text.slice(1).trim() : ''};
			}

			if (line === wanted) break;
			if (numbers && /^[- ]/.test(text)) numbers.old += length;
			if (numbers && /^[+ ]/.test(text)) numbers.new += length;
		}

		return {place: after, code: ''};
	}

	/** Adds, replaces or, with no text, removes the comment on a line. */
	comment(line: number, text: string): void {
		const {draft} = this.conversation;
		const {place, code} = this.subjectAt(line);
		const entry = text && `At ${place}${code && `\n> ${safeLine(code)}`}\n${text}\n\n`;
		const earlier = this.comments.get(line)?.entry;
		const gap = draft.isEmpty || draft.text.endsWith('\n') ? '' : '\n\n';
		draft.set(earlier ? draft.text.replace(earlier, () => entry) : draft.text + (entry && gap + entry));
		if (entry) this.comments.set(line, {text, entry});
		else this.comments.delete(line);
		if (line > (this.linesInView(this.viewport)?.last ?? 0) - margin) this.viewport.scroll(1);
	}

	/** The lines as the document numbers them, where a run of blank ones counts as one. */
	*#numbered(): Generator<{line: number; text: string; length: number}> {
		for (let [index, line] = [0, 0]; index < this.#lines.length; line++) {
			const length = blankRunAt(this.#lines, index) || 1;
			yield {line, text: this.#lines[index] as string, length};
			index += length;
		}
	}
}
