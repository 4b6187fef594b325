import type {Context} from './action.js';

const lessOneLetter = (word: string): string[] => [
	word,
	...[...word].map((_, at) => word.slice(0, at) + word.slice(at + 1)),
];

/** The start of the command, or the command with one slip of the fingers. */
function resembles(name: string, command: string): boolean {
	if (name.length > command.length + 1) return false;
	const variants = lessOneLetter(command);
	return command.startsWith(name) || lessOneLetter(name).some(each => variants.includes(each));
}

function cannotBeCommand({actions, app}: Context, text: string): boolean {
	const [, name = '', space] = /^\s*(\S*)(\s?)/.exec(text.toLowerCase()) ?? [];
	if (/[^a-z-]/.test(name)) return true;
	// A reply ends its request for good, so a guess such as `/refuse` must not become one.
	if (!space || app.focus.requestThread) return false;
	return !actions.some(({command}) => command !== undefined && resembles(name, command));
}

/** Moves what was typed after a slash into the draft, once it is plainly a path or a sentence. */
export function releaseProse(context: Context): void {
	const {focus} = context.app;
	const {overlay} = focus;
	if (overlay?.type !== 'palette' || overlay.sigil !== '/' || !cannotBeCommand(context, overlay.editor.text)) return;
	focus.overlay = undefined;
	focus.draft?.paste(`/${overlay.editor.text}`);
}
