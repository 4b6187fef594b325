import {safeLine} from '../../core/text/safe.js';
import {diffBlocks} from '../../tui/diff/blocks.js';
import {type Block, liveBlock, textBlocks} from '../../tui/text/block.js';
import {style} from '../../tui/text/style.js';
import {truncate} from '../../tui/text/width.js';
import {type Display, fenced, type Part, partOverhead} from './part.js';
import {type InputText, toolInput, toolOutput} from './tool-text.js';

const redrawnNote = 'Lines were redrawn. /source shows every state.';

/** A tool call and its result: one line, which opens to show both whole. */
export class ToolPart implements Part {
	/** Set by a click, and then wins over the setting for all cards. */
	isOpen?: boolean;
	readonly #title: string;
	readonly #input: readonly InputText[];
	#result?: {readonly last: string; readonly all: string; readonly isError: boolean};
	#details?: {readonly showsSource?: boolean; readonly blocks: Block[]};
	readonly #heading = [liveBlock(width => [truncate(`${this.#glyph} ${this.#title}`, width)])];

	constructor(
		readonly id: string,
		name: string,
		input: unknown,
		private readonly display: Display,
	) {
		const {summary, texts} = toolInput(input);
		this.#title = `${safeLine(name, 60)} ${safeLine(summary)}`;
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

	get blocks(): readonly Block[] {
		if (!(this.isOpen ?? this.display.showsTools)) return this.#heading;
		const {showsSource} = this.display;
		if (!this.#details || this.#details.showsSource !== showsSource)
			this.#details = {showsSource, blocks: this.#build()};
		return this.#details.blocks;
	}

	finish(output: string, isError: boolean): void {
		this.#result = {...toolOutput(output), isError};
		this.#details = undefined;
	}

	toggle(): void {
		this.isOpen = !(this.isOpen ?? this.display.showsTools);
	}

	/** A search goes by what is on screen, so a closed card would hide a match. */
	openFor(needle: string): void {
		const output = this.display.showsSource ? this.#result?.all : this.#result?.last;
		const wanted = needle.toLowerCase();
		if ([this.#wholeInput, output].some(text => text?.toLowerCase().includes(wanted))) this.isOpen = true;
	}

	toMarkdown(): string {
		const result = this.#result && `${this.#result.isError ? 'Failed' : 'Result'}:\n\n${fenced(this.#result.all)}`;
		return `Tool call:\n\n${fenced(`${this.#title}\n${this.#wholeInput}`)}\n\n${result ?? 'No result.'}`;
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

	get #glyph(): string {
		if (!this.#result) return style.dim('▸');
		return this.#result.isError ? style.red('✗') : style.green('✓');
	}
}
