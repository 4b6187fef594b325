import type {FileNote} from '../../core/calls/events.js';
import type {Signed} from '../../core/history/signed.js';
import type {TrustedKeys} from '../../core/trust/trusted-keys.js';
import type {Block} from '../../tui/text/block.js';

/** What the whole transcript is drawn with. The owner sets it before each paint. */
export type Display = {
	/** Wall-clock milliseconds. */
	now: number;
	/** The rows of the conversation's pane. */
	height?: number;
	/** Whether tool cards are open, unless one was toggled by itself. */
	showsTools: boolean;
	/** Set where the console has made every key itself, so that a signature is no news. */
	readonly hidesProof?: boolean;
	/** The key list, by which a key is shown as its trusted name. */
	readonly trusted?: TrustedKeys;
	/** What the person signed and the disk has not yet taken. */
	unrecorded?(): readonly Signed[];
	/** Whether replies are shown as they came, without formatting. */
	showsSource?: boolean;
	/** Why a turn that history has no ending for may still get one, as the words for its caption. */
	whyOpen?(turn: string): string | undefined;
};

/** One piece of a reply. Its blocks keep their identity between paints, so that a scroll position can hold on to one. */
export type Part = {
	readonly blocks: readonly Block[];
	/** Roughly the characters that it keeps in memory. */
	readonly size: number;
	/** Set when it lists a file. */
	readonly file?: FileNote;
	toMarkdown(): string;
};

/** What a part costs beyond its text, so that a flood of tiny ones meets the memory limit too. */
export const partOverhead = 500;

/** More backticks than the text has in a row, so that nothing in it can end what they start. */
const ticksAround = (text: string, atLeast: number): string =>
	'`'.repeat((text.match(/`+/g) ?? []).reduce((length, run) => Math.max(length, run.length + 1), atLeast));

export function fenced(text: string): string {
	const fence = ticksAround(text, 3);
	return `${fence}\n${text}\n${fence}`;
}

/** Whether a reader of markdown might hide or change a part of the text. */
export const hasMarkup = (text: string): boolean => /[*_~`\\[<&|$]|^[ \t#>+=-]|^\d+[.)]/m.test(text);

/** A remark of the console's, which may quote other people's words, as markdown that shows all of it. */
export function remark(text: string): string {
	if (text.includes('\n')) return fenced(text);
	const ticks = ticksAround(text, 1);
	return hasMarkup(text) ? `${ticks} ${text} ${ticks}` : `*${text}*`;
}
