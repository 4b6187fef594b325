import {safeLine} from '../../core/text/safe.js';
import {noteOf, type ToolResult} from '../../library/protocol/activity.js';
import {diffBlocks} from '../../tui/diff/blocks.js';
import {proseBlocks} from '../../tui/markdown/prose.js';
import {type Block, liveBlock, textBlocks} from '../../tui/text/block.js';
import {type Paint, style} from '../../tui/text/style.js';
import {truncate, widthOf} from '../../tui/text/width.js';
import {type Display, fenced, type Part, partOverhead} from './part.js';
import {diffPreview, failurePreview, outputPreview, tellsOfFailure} from './tool-preview.js';
import {type InputText, toolInput, toolOutput} from './tool-text.js';

const redrawnNote = 'Lines were redrawn. /source shows every state.';

type Look = {readonly glyph: string; readonly paint: Paint};

const looks = {
	running: {glyph: '▸', paint: style.dim},
	done: {glyph: '✓', paint: style.green},
	failed: {glyph: '✗', paint: style.red},
	unasked: {glyph: '!', paint: style.yellow},
	'no exit code': {glyph: '•', paint: style.dim},
} satisfies Record<string, Look>;

/** A tool call and its result. Closed, it is a line, and the start of an edit's diff or the end of a command's output. */
export class ToolPart implements Part {
	/** Set by a click, and then wins over the setting for all cards. */
	isOpen?: boolean;
	/** The question that asks leave for this call. It shows the diff itself until it folds. */
	question?: {readonly question: string; readonly answer: string; readonly isFolded: boolean};
	readonly #title: string;
	readonly #command?: string;
	readonly #diff?: string;
	readonly #plan?: string;
	readonly #input: readonly InputText[];
	#result?: {
		readonly last: string;
		readonly all: string;
		readonly isError: boolean;
		readonly note: string;
		readonly look: Look;
	};
	#details?: {readonly showsSource?: boolean; readonly blocks: Block[]};
	#preview?: Block[];
	readonly #heading = [liveBlock(width => [this.#headingRow(width)])];

	constructor(
		readonly id: string,
		name: string,
		input: unknown,
		private readonly display: Display,
	) {
		const {summary, texts, command, diff, plan} = toolInput(input);
		this.#title = `${safeLine(name, 60)} ${safeLine(summary)}`;
		this.#command = command;
		this.#diff = diff;
		this.#plan = name === 'Plan' ? plan : undefined;
		this.#input = texts;
	}

	get hasResult(): boolean {
		return this.#result !== undefined;
	}

	get size(): number {
		const {last = '', all = ''} = this.#result ?? {};
		return (
			this.#input.reduce((sum, {text}) => sum + text.length, partOverhead) +
			all.length +
			(last === all ? 0 : last.length)
		);
	}

	get isExpanded(): boolean {
		return this.isOpen ?? this.display.showsTools;
	}

	get blocks(): readonly Block[] {
		if (!this.isExpanded) {
			if ((this.#diff ?? this.#plan) !== undefined && this.question?.isFolded === false) return this.#heading;
			this.#preview ??= [...this.#heading, ...this.#buildPreview()];
			return this.#preview;
		}

		const {showsSource} = this.display;
		if (!this.#details || this.#details.showsSource !== showsSource)
			this.#details = {showsSource, blocks: this.#build()};
		return this.#details.blocks;
	}

	finish(result: ToolResult): void {
		const {output, isError, caveat = 'done'} = result;
		this.#result = {...toolOutput(output), isError, note: noteOf(result), look: looks[isError ? 'failed' : caveat]};
		this.#details = undefined;
		this.#preview = undefined;
	}

	/** Whether a question has this call's whole command, diff or plan as a paragraph, before the call has run. */
	isSubjectOf(question: string): boolean {
		const subject = this.#command ?? this.#diff?.replace(/\n$/, '') ?? this.#plan?.trimEnd();
		return (
			!this.hasResult && !this.question && subject !== undefined && `${question}\n\n`.includes(`\n\n${subject}\n\n`)
		);
	}

	toggle(): void {
		this.isOpen = !this.isExpanded;
	}

	/** A search goes by what is on screen, so a closed card would hide a match. */
	openFor(needle: string): void {
		const output = this.display.showsSource ? this.#result?.all : this.#result?.last;
		const wanted = needle.toLowerCase();
		if (
			[this.#wholeInput, output, this.question?.question, this.question?.answer].some(text =>
				text?.toLowerCase().includes(wanted),
			)
		)
			this.isOpen = true;
	}

	toMarkdown(): string {
		const {isError, note, all} = this.#result ?? {};
		const result =
			all === undefined ? all : `${isError ? 'Failed' : 'Result'}${note && ` (${note})`}:\n\n${fenced(all)}`;
		return `Tool call:\n\n${fenced(`${this.#title}\n${this.#wholeInput}`)}\n\n${result ?? 'No result.'}`;
	}

	#headingRow(width: number): string {
		const {note = '', look = looks.running, isError} = this.#result ?? {};
		const answer = this.question?.isFolded ? ` · you answered ${safeLine(this.question.answer)}` : '';
		const after = truncate((note && look.paint(` · ${note}`)) + style.dim(answer), Math.floor(width / 2));
		const title = isError ? style.red(this.#title) : this.#title;
		return truncate(`${look.paint(look.glyph)} ${title}`, width - widthOf(after)) + after;
	}

	#buildPreview(): Block[] {
		const {last = '', isError = false, look} = this.#result ?? {};
		if (this.#plan !== undefined) return proseBlocks(this.#plan, 0, {prefix: `  ${style.dim('│')} `}, this.display);
		const mayHaveFailed = look === looks['no exit code'] && last.split('\n').some(tellsOfFailure);
		if (isError || mayHaveFailed) return failurePreview(last);
		if (this.#diff !== undefined) return diffPreview(this.#diff);
		return this.#command === undefined ? [] : outputPreview(last);
	}

	#build(): Block[] {
		const {last = '', all = ''} = this.#result ?? {};
		const output = this.display.showsSource ? all : last;
		const aside = {prefix: '  ', paint: style.dim};
		return [
			...this.#heading,
			...this.#input.flatMap(({text, isNested}) => diffBlocks(text, isNested ? {...aside, prefix: '    '} : aside)),
			...diffBlocks(output.trimEnd(), {prefix: `  ${style.dim('│')} `}),
			...textBlocks(output === all ? '' : redrawnNote, aside),
		];
	}

	get #wholeInput(): string {
		return this.#input.map(({text, isNested}) => (isNested ? text.replace(/^/gm, '  ') : text)).join('\n');
	}
}
