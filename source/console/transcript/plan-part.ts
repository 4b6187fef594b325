import {safeLine} from '../../core/text/safe.js';
import type {PlanStep} from '../../library/protocol/controls.js';
import {isObject} from '../../library/protocol/json.js';
import {type Block, liveBlock, textBlocks} from '../../tui/text/block.js';
import {type Paint, style} from '../../tui/text/style.js';
import {wrapVerbatim} from '../../tui/text/wrap.js';
import {type Display, fenced, type Part, partOverhead} from './part.js';

/** A plan with more steps than this is shown as plain progress, and not as a checklist. */
const maxSteps = 200;

const looks = {
	x: {glyph: style.green('✓'), paint: style.dim},
	'>': {glyph: style.cyan('▸'), paint: style.bold},
	' ': {glyph: style.dim('○'), paint: text => text},
} satisfies Record<string, {glyph: string; paint: Paint}>;

type Step = {readonly mark: keyof typeof looks; readonly text: string};

/** The steps of a status that is `plan:` and then a line such as `[x] Read the tests` for each. */
export function stepsIn(status: string): Step[] | undefined {
	if (!status.startsWith('plan:\n')) return undefined;
	const lines = status.split('\n').slice(1);
	if (lines.length > maxSteps || !lines.every(line => /^\[[x> ]\] /.test(line))) return undefined;
	return lines.map(line => ({mark: line[1] as Step['mark'], text: line.slice(4)}));
}

const todoMarks = new Map<unknown, Step['mark']>([
	['pending', ' '],
	['in_progress', '>'],
	['completed', 'x'],
]);

export const stepsOf = (steps: readonly PlanStep[]): Step[] =>
	steps.map(({status, text}) => ({mark: todoMarks.get(status) ?? ' ', text}));

/** OpenCode keeps its plan with a tool, whose input is `{todos: [{content, status}]}`. */
export function stepsInTodos(input: unknown): Step[] | undefined {
	const todos: unknown[] = isObject(input) && Array.isArray(input.todos) ? input.todos : [];
	const steps = todos.filter(isObject).flatMap(({content, status}) => {
		const mark = todoMarks.get(status);
		return mark && typeof content === 'string' ? {mark, text: safeLine(content, 1000)} : [];
	});
	return steps.length > 0 && steps.length <= maxSteps ? steps : undefined;
}

function stepBlock({mark, text}: Step): Block {
	const {glyph, paint} = looks[mark];
	return liveBlock(
		width =>
			wrapVerbatim(text, Math.max(1, width - 4)).map((row, line) => `  ${line === 0 ? glyph : ' '} ${paint(row)}`),
		text,
	);
}

/** An agent's plan, as a checklist. */
export class PlanPart implements Part {
	readonly size: number;
	/** Once a later plan is shown, this one is only its heading, until the tool cards are opened. */
	isOutdated = false;
	readonly #heading: Block[];
	readonly #whole: Block[];

	constructor(
		private readonly steps: readonly Step[],
		private readonly display: Display,
	) {
		const done = steps.filter(({mark}) => mark === 'x').length;
		this.size = steps.reduce((sum, {text}) => sum + text.length + 100, partOverhead);
		this.#heading = textBlocks(`plan · ${done} of ${steps.length} done`, {paint: style.dim});
		this.#whole = [...this.#heading, ...steps.map(stepBlock)];
	}

	get blocks(): readonly Block[] {
		return this.isOutdated && !this.display.showsTools ? this.#heading : this.#whole;
	}

	toMarkdown(): string {
		return `Plan:\n\n${fenced(this.steps.map(({mark, text}) => `[${mark}] ${text}`).join('\n'))}`;
	}
}
