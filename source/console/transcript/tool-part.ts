import {safe, safeLine} from '../../core/text/safe.js';
import {isObject} from '../../library/protocol/json.js';
import {type Block, liveBlock, textBlocks} from '../../tui/text/block.js';
import {style} from '../../tui/text/style.js';
import {truncate} from '../../tui/text/width.js';
import {type Display, fenced, type Part, partOverhead} from './part.js';

function describeInput(input: unknown): {summary: string; whole: string} {
	try {
		const first = isObject(input) ? Object.values(input).find(value => typeof value === 'string') : input;
		// Not indented, since indenting deep nesting would square its size.
		const whole = JSON.stringify(input) ?? '';
		return {summary: typeof first === 'string' ? first : whole, whole};
	} catch {
		return {summary: '', whole: '(nested too deeply to show)'};
	}
}

/** A tool call and its result: one line, which opens to show both whole. */
export class ToolPart implements Part {
	/** Set by a click, and then wins over the setting for all cards. */
	isOpen?: boolean;
	readonly #title: string;
	readonly #input: string;
	#result?: {output: string; isError: boolean};
	#details?: Block[];
	readonly #heading = [liveBlock(width => [truncate(`${this.#glyph} ${this.#title}`, width)])];

	constructor(
		readonly id: string,
		name: string,
		input: unknown,
		private readonly display: Display,
	) {
		// These were JSON inside an inert string, so decoding may have brought controls back.
		const {summary, whole} = describeInput(input);
		this.#title = `${safeLine(name, 60)} ${safeLine(summary)}`;
		this.#input = safe(whole);
	}

	get hasResult(): boolean {
		return this.#result !== undefined;
	}

	get size(): number {
		return partOverhead + this.#input.length + (this.#result?.output.length ?? 0);
	}

	get blocks(): readonly Block[] {
		if (!(this.isOpen ?? this.display.showsTools)) return this.#heading;
		this.#details ??= [
			...this.#heading,
			...textBlocks(this.#input, {prefix: '  ', paint: style.dim}),
			...textBlocks(this.#result?.output.trimEnd() ?? '', {prefix: `  ${style.dim('│')} `}),
		];
		return this.#details;
	}

	finish(output: string, isError: boolean): void {
		this.#result = {output: safe(output), isError};
		this.#details = undefined;
	}

	toggle(): void {
		this.isOpen = !(this.isOpen ?? this.display.showsTools);
	}

	toMarkdown(): string {
		const result = this.#result && `${this.#result.isError ? 'Failed' : 'Result'}:\n\n${fenced(this.#result.output)}`;
		return `Tool call:\n\n${fenced(`${this.#title}\n${this.#input}`)}\n\n${result ?? 'No result.'}`;
	}

	get #glyph(): string {
		if (!this.#result) return style.dim('▸');
		return this.#result.isError ? style.red('✗') : style.green('✓');
	}
}
