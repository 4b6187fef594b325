import type {ShellCommand} from '../../core/programs/shell-command.js';
import type {Editor} from '../../tui/editor/editor.js';
import type {Block} from '../../tui/text/block.js';
import {Viewport} from '../../tui/viewport.js';
import type {ShownDiff} from '../review/shown-diff.js';
import {newEditor} from './editor.js';
import type {PromptList} from './prompt-list.js';

/** If it is a promise, the screen is drawn when that settles, and a failure is shown to the person. */
export type Effect = void | Promise<void>;

/** One line of a menu. */
export type Choice = {readonly label: string; readonly detail?: string; readonly isDimmed?: boolean};

/** Something to read, over the whole screen. */
export type OverlayPage = {
	readonly type: 'page';
	readonly title: string;
	readonly viewport: Viewport;
	/** The key that opened it from a draft, in case that was only the start of a sentence. */
	readonly typed?: string;
	/** The agent's open prompts, if this page is an agent's details. */
	readonly prompts?: PromptList;
	/** The shell command whose output this page is. */
	readonly command?: ShellCommand;
	readonly diff?: ShownDiff;
};

/** A question with no default: only `y` says yes. */
type YesOrNo = {
	readonly type: 'confirm';
	readonly question: string;
	onYes(): Effect;
	/** Goes on to the next of several such offers. */
	onSkip?(): void;
};

type PickerChoice = Choice & {
	/** More words by which a filter finds it. */
	readonly keywords?: string;
	pick(): Effect;
};

export type Picker = {
	readonly type: 'picker';
	readonly title: string;
	readonly choices: readonly PickerChoice[];
	/** Set if typing narrows the choices. */
	readonly editor?: Editor;
	index: number;
};

/** A line of text, for a filter, a search or a shell command. */
type Field = {
	readonly type: 'field';
	readonly label: string;
	/** What stands before the text, if that is no pattern to look for. */
	readonly sigil?: string;
	readonly editor: Editor;
	onChange?(text: string): void;
	onAccept?(text: string): Effect;
	onCancel?(): void;
	/** Keeps the text when the person goes to a question instead. */
	onLeave?(text: string): void;
};

export type Palette = {
	readonly type: 'palette';
	readonly editor: Editor;
	readonly sigil: '/' | ':';
	index: number;
	/** What the last Tab offered for a path. */
	completions: readonly string[];
};

/** Takes the keys after a Ctrl+O that found nothing, since they were meant as an answer. They go nowhere. */
type NoQuestion = {readonly type: 'no question'; readonly editor: Editor};

/** What takes the keys ahead of the panes. Only the person ever opens one. */
export type Overlay = (OverlayPage | YesOrNo | Picker | Field | Palette | NoQuestion) & {
	/** The page that stays in view, and has the keys again afterwards. */
	readonly over?: OverlayPage;
};

export function page(title: string, blocks: () => readonly Block[], {startsAtEnd = false} = {}): OverlayPage {
	const viewport = new Viewport({blocks});
	if (!startsAtEnd) viewport.toTop();
	return {type: 'page', title, viewport};
}

/** A picker whose `choices` are those that have every word of its filter. */
export function filterPicker(title: string, all: readonly PickerChoice[], {filter = '', index = 0} = {}): Picker {
	const editor = newEditor(filter);
	return {
		type: 'picker',
		title,
		editor,
		index: filter ? 0 : Math.max(0, index),
		get choices() {
			const words = editor.text.toLowerCase().split(/\s+/);
			return all.filter(({label, keywords = ''}) =>
				words.every(word => `${label} ${keywords}`.toLowerCase().includes(word)),
			);
		},
	};
}

export const palette = (sigil: '/' | ':', text = ''): Palette => ({
	type: 'palette',
	editor: newEditor(text),
	sigil,
	index: 0,
	completions: [],
});
