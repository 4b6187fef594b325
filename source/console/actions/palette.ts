import {completePath} from '../../core/files/paths.js';
import {Failure} from '../../library/protocol/failure.js';
import {type Choice, type Palette, palette} from '../state/overlay.js';
import {type Action, browsing, type Context, on, panes} from './action.js';
import {agentCommands} from './agent-commands.js';

export type Suggestion = Choice & {readonly action: Action};

function parse({editor}: Palette): {name: string; argument: string; hasSpace: boolean} {
	const [, name = '', space = '', argument = ''] = /^\s*(\S*)(\s?)(.*)$/s.exec(editor.text) ?? [];
	return {name: name.toLowerCase(), argument: argument.trim(), hasSpace: space !== ''};
}

const commandsIn = ({actions, app}: Context): Action[] => [...actions, ...agentCommands(app)];

const namesOf = ({command, aliases = []}: Action): string[] => (command === undefined ? [] : [command, ...aliases]);

/** The commands that the typed text could mean, best first. Once an argument is begun, only an exact name counts. */
export function suggestions(context: Context, open: Palette): Suggestion[] {
	const {name, hasSpace} = parse(open);
	const ranked = commandsIn(context).flatMap(action => {
		const {command, description, argument} = action;
		if (command === undefined) return [];
		const names = namesOf(action);
		const tests = [
			names.includes(name),
			names.some(each => each.startsWith(name)),
			command.includes(name),
			description.includes(name),
		];
		const closeness = tests.indexOf(true);
		if (closeness < 0 || (hasSpace && closeness > 0)) return [];
		const obstacle = action.unavailable?.(context) || undefined;
		const label = argument ? `${command} ${argument}` : command;
		// Ours keeps its name even where it cannot be run, so that Enter never runs the agent's in its place.
		const rank = closeness * 2 + (obstacle && closeness > 0 ? 1 : 0);
		return {action, label, detail: obstacle ?? description, isDimmed: obstacle !== undefined, rank};
	});
	return ranked.sort((a, b) => a.rank - b.rank);
}

/** Runs an action, or says why it cannot be run. */
export function perform(context: Context, action: Action, argument = ''): void {
	const obstacle = action.unavailable?.(context);
	if (obstacle) throw new Failure('invalid', obstacle);
	const {app} = context;
	void action.run(context, argument)?.then(() => app.changed(), app.notices.fail);
}

/** A command that was pasted or corrected in a draft would go as an answer, or to a model as prose. True if it was one. */
export function rescueCommand(context: Context): boolean {
	const {focus, notices} = context.app;
	const {draft} = focus.requestThread ?? (focus.conversation?.controls.state.commands && focus.conversation) ?? {};
	const name = draft && !draft.meansSlash && /^\/(\S+)/.exec(draft.text)?.[1];
	if (!name || !commandsIn(context).some(action => namesOf(action).includes(name))) return false;
	focus.overlay = palette('/', draft.text.slice(1));
	draft.clear();
	notices.say('Nothing was sent: this is a command, and Enter runs it. To start with a slash, type two.');
	return true;
}

/** Whether the text could be run, or completed to something that could. */
function isCommand(context: Context, open: Palette): boolean {
	const [best] = suggestions(context, open);
	return (
		best !== undefined &&
		(best.action.argument !== undefined || best.action.takesAnything || parse(open).argument === '')
	);
}

/**
 * Whether a palette that closes leaves its text in the draft. Text that names no command was a prompt that happened to
 * start with a slash, and a sentence after a command stays wherever `rescueCommand` would bring it back.
 */
export function isWorthKeeping(context: Context, open: Palette): boolean {
	const hasSentence = /\s/.test(parse(open).argument) && context.app.focus.conversation?.controls.state.commands;
	return open.sigil === '/' && Boolean(hasSentence || !isCommand(context, open));
}

function withPalette(run: (context: Context, open: Palette) => void): Action['run'] {
	return context => {
		const {overlay} = context.app.focus;
		if (overlay?.type === 'palette') run(context, overlay);
	};
}

function accept(context: Context, open: Palette): void {
	const {focus} = context.app;
	const {name, argument} = parse(open);
	const action = suggestions(context, open)[open.index]?.action;
	const remedy = open.sigil === '/' ? ' Esc keeps this as a draft.' : '';
	const problem = focus.conversation?.controls.isAwaited
		? 'The agent has not yet listed its commands.'
		: `There is no command "${name}".`;
	if (!action) throw new Failure('invalid', problem + remedy);
	const wantsMore = action.command === name ? action.argument?.startsWith('<') && !argument : action.argument;
	if (wantsMore && !action.unavailable?.(context)) {
		complete(context, open);
		return;
	}

	if (argument && !action.argument && !action.takesAnything)
		throw new Failure('invalid', `${action.command} takes nothing after it.${remedy}`);

	focus.overlay = undefined;
	try {
		perform(context, action, argument);
	} catch (error) {
		// What was typed stays, to be corrected.
		focus.overlay = open;
		throw error;
	}
}

function complete(context: Context, open: Palette): void {
	const {argument, hasSpace} = parse(open);
	const action = suggestions(context, open)[open.index]?.action;
	if (!action) return;
	const path = hasSpace && /path|folder/.test(action.argument ?? '') ? completePath(argument) : undefined;
	open.editor.set(`${action.command} ${path?.completed ?? argument}`);
	open.completions = path && path.candidates.length > 1 ? path.candidates : [];
	open.index = 0;
}

const isBlank = ({app: {focus}}: Context): boolean => focus.editor?.isEmpty ?? true;

const opening =
	(sigil: '/' | ':'): Action['run'] =>
	({app}) => {
		app.focus.overlay = palette(sigil);
	};

export const paletteActions: Action[] = [
	{
		description: 'open the command palette',
		bindings: [on(browsing, ':'), on(panes, 'ctrl+p')],
		hint: 'commands',
		run: opening(':'),
	},
	{
		description: 'open the command palette, on an empty draft',
		bindings: [on('composer', '/')],
		hint: 'commands',
		applies: isBlank,
		run: opening('/'),
	},
	{description: 'run the command', bindings: [on('palette', 'enter')], hint: 'run', run: withPalette(accept)},
	{
		description: 'complete the command or path',
		bindings: [on('palette', 'tab')],
		hint: 'complete',
		run: withPalette(complete),
	},
	{
		description: 'start a prompt with a slash',
		bindings: [on('palette', '/')],
		applies: context => isBlank(context) && context.app.focus.pane === 'composer',
		run({app: {focus}}) {
			focus.overlay = undefined;
			focus.draft?.insert('/');
			if (focus.thread) focus.thread.draft.meansSlash = true;
		},
	},
];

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

function cannotBeCommand(context: Context, text: string): boolean {
	const {requestThread, conversation} = context.app.focus;
	const [, name = '', space] = /^\s*(\S*)(\s?)/.exec(text.toLowerCase()) ?? [];
	const names = commandsIn(context).flatMap(namesOf);
	if (conversation?.controls.isAwaited) return /[^\w:-]/.test(name);
	if (/[^a-z-]/.test(name)) return !names.some(each => each.startsWith(name));
	// A reply ends its request for good, so a guess such as `/refuse` must not become one.
	if (!space || requestThread) return false;
	return !names.some(each => resembles(name, each));
}

/** Moves what was typed after a slash into the draft, once it is plainly a path or a sentence. */
export function releaseProse(context: Context): void {
	const {focus} = context.app;
	const {overlay} = focus;
	if (overlay?.type !== 'palette' || overlay.sigil !== '/' || !cannotBeCommand(context, overlay.editor.text)) return;
	focus.overlay = undefined;
	focus.draft?.paste(`/${overlay.editor.text}`);
}
