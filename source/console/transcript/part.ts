import type {TrustedKeys} from '../../core/trust/trusted-keys.js';
import type {Block} from '../../tui/text/block.js';

/** What the whole transcript is drawn with. The owner sets it before each paint. */
export type Display = {
	/** Wall-clock milliseconds. */
	now: number;
	/** Whether tool cards are open, unless one was toggled by itself. */
	showsTools: boolean;
	/** Gives keys their names. */
	readonly trusted?: TrustedKeys;
};

/** One piece of a reply. Its blocks keep their identity between paints, so that a scroll position can hold on to one. */
export type Part = {
	readonly blocks: readonly Block[];
	/** Roughly the characters that it keeps in memory. */
	readonly size: number;
	toMarkdown(): string;
};

/** What a part costs beyond its text, so that a flood of tiny ones meets the memory limit too. */
export const partOverhead = 500;

/** Fences a text so that nothing in it can end the fence. */
export function fenced(text: string): string {
	const longest = (text.match(/`+/g) ?? []).reduce((length, run) => Math.max(length, run.length), 2);
	const fence = '`'.repeat(longest + 1);
	return `${fence}\n${text}\n${fence}`;
}
