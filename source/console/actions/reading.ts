import type {FileNote} from '../../core/calls/events.js';
import {parsePaths} from '../../core/files/paths.js';
import {prepareFolder, saveFile, savePieces} from '../../core/files/save.js';
import {inertLine} from '../../core/text/inert.js';
import {calendarDay} from '../../core/text/time.js';
import {count} from '../../core/text/words.js';
import {Failure} from '../../library/protocol/failure.js';
import {describeSize} from '../../library/protocol/sizes.js';
import {toToken} from '../../library/protocol/subjects.js';
import {codeBlocks} from '../../tui/markdown/code-blocks.js';
import {maxCopyBytes} from '../../tui/terminal/clipboard.js';
import {wireOf} from '../pages/wire.js';
import type {App} from '../state/app.js';
import {type Effect, type Picker, page} from '../state/overlay.js';
import {exportMarkdown} from '../transcript/export.js';
import {ToolPart} from '../transcript/tool-part.js';
import {type Action, browsing, type Context, needsThread, needsTurns, on, panes} from './action.js';

/** Opens a picker, or takes the choice at once if there is only one. */
function choose(app: App, title: string, choices: Picker['choices']): Effect {
	if (choices.length === 1) return choices[0]?.pick();
	app.focus.overlay = {type: 'picker', title, choices, index: 0};
}

function replyInView({focus: {thread}}: App): string {
	const turn = thread?.transcript?.turnInView;
	return (turn && thread.transcript?.textOf(turn)) ?? '';
}

/** The files that came in, and are still in memory. Newest first. */
function receivedFiles({focus, received}: App): FileNote[] {
	const listed = (focus.thread?.transcript?.turns ?? []).flatMap(({opening, parts, page}) => [
		...(page === 0 ? opening.files : []),
		...parts.flatMap(({file}) => file ?? []),
	]);
	return listed.filter(note => received.get(note)).reverse();
}

function copy({app, shell}: Context, text: string, what: string): void {
	if (text === '') throw new Failure('invalid', 'This turn has no reply to copy.');
	const bytes = Buffer.byteLength(text);
	if (bytes > maxCopyBytes) {
		const size = Math.ceil(bytes / 1000);
		throw new Failure('invalid', `${size} kB is too much for the terminal's clipboard. Save it with /export.`);
	}

	shell.copy(text);
	app.notices.say(`Gave ${what} to the terminal's clipboard (${count(text.trimEnd().split('\n').length, 'line')}).`);
}

function copyCode(context: Context): Effect {
	const blocks = codeBlocks(replyInView(context.app)).filter(Boolean);
	if (blocks.length === 0) throw new Failure('invalid', 'This reply has no code block.');
	const choices = blocks.map(code => ({
		label: inertLine(code.trimStart().split('\n', 1)[0] ?? '', 60),
		detail: count(code.split('\n').length, 'line'),
		pick: () => copy(context, code, 'the code'),
	}));
	return choose(context.app, 'Copy a code block', choices);
}

function folderFrom(argument: string): string {
	const [folder = '.', ...rest] = parsePaths(argument);
	if (rest.length > 0) throw new Failure('invalid', 'Name one folder. Put quotes around a path with spaces.');
	return folder;
}

function save({app}: Context, argument: string): Effect {
	const folder = folderFrom(argument);
	const choices = receivedFiles(app).map(note => ({
		label: note.name,
		detail: describeSize(note.size),
		pick() {
			const file = app.received.get(note);
			if (!file) throw new Failure('invalid', 'That file was dropped at the memory limit.');
			app.notices.say(`Saved ${saveFile(folder, file.filename, file.content)}`);
		},
	}));
	return choose(app, 'Save a file', choices);
}

function exportThread({app}: Context, argument: string): Promise<void> {
	const {transcript, title = ''} = app.focus.thread ?? {};
	const name = `${toToken(title) || 'conversation'}-${calendarDay(Date.now())}.md`;
	const folder = folderFrom(argument);
	prepareFolder(folder);
	app.notices.say('Exporting…');
	const saved = savePieces(folder, name, transcript ? exportMarkdown(transcript, title) : []);
	return saved.then(file => app.notices.say(`Exported to ${file}`));
}

function cannotClear({app: {focus, inbox}}: Context): string | false {
	if (!focus.conversation) return inbox.waiting.length > 0 && 'Answer or decline the requests in the inbox first.';
	return focus.conversation.isListening && 'A reply is still open. Stop listening first, with Ctrl+C.';
}

function clear(context: Context): void {
	const {focus, inbox} = context.app;
	const {conversation} = focus;
	const question = `Delete ${conversation ? `the conversation with ${conversation.title}` : 'all ended inbox requests'}, from history too?${conversation ? '' : ' What you signed stays, for audit.'}`;
	const onYes = (): void => {
		// A request may have arrived while the question was up.
		const obstacle = cannotClear(context);
		if (obstacle) throw new Failure('invalid', obstacle);
		(conversation ?? inbox).clear();
		if (conversation) return;
		inbox.selection.item = undefined;
		focus.toList(inbox.entries.length > 0 ? 'inbox' : 'fleet');
	};

	focus.overlay = {type: 'confirm', question, onYes};
}

function toggleTools({app}: Context): void {
	app.display.showsTools = !app.display.showsTools;
	for (const {parts} of app.focus.thread?.transcript?.turns ?? []) {
		for (const part of parts) if (part instanceof ToolPart) part.isOpen = undefined;
	}
}

export const readingActions: Action[] = [
	{
		description: 'copy the lowest reply in view, as source',
		bindings: [on('transcript', 'c'), on('fleet', 'c')],
		command: 'copy',
		hint: 'copy',
		unavailable: needsTurns,
		run: context => copy(context, replyInView(context.app), 'the reply'),
	},
	{
		description: 'copy a code block of that reply',
		bindings: [on('transcript', 'C'), on('fleet', 'C')],
		command: 'copy-code',
		hint: 'code',
		unavailable: needsTurns,
		run: copyCode,
	},
	{description: 'open or close the tool cards', bindings: [on(panes, 'ctrl+t')], command: 'tools', run: toggleTools},
	{
		description: 'show replies as they came, or formatted again',
		bindings: [on('transcript', 's')],
		command: 'source',
		hint: 'source',
		run({app: {display}}) {
			display.showsSource = !display.showsSource;
		},
	},
	{
		description: "show that turn's wire messages",
		bindings: [on('transcript', 'w'), on('fleet', 'w')],
		command: 'raw',
		hint: 'wire',
		unavailable: ({app}) =>
			!app.focus.thread?.transcript?.turnInView?.live?.wire &&
			'Wire messages are kept only for recent prompts of this run.',
		run({app: {focus}}) {
			const wire = focus.thread?.transcript?.turnInView?.live?.wire;
			if (wire) focus.overlay = page('Wire messages', () => wireOf(wire));
		},
	},
	{
		description: 'show the chat alone, for selecting text',
		bindings: [on(browsing, 'z')],
		command: 'chat-only',
		unavailable: needsThread,
		run({app: {focus}}) {
			focus.isChatOnly = !focus.isChatOnly;
			if (!focus.isInChat) focus.pane = 'transcript';
		},
	},
	{
		description: 'save a file that came in',
		command: 'save',
		argument: '[folder]',
		unavailable: ({app}) => !receivedFiles(app).length && 'No file has come in here since the console started.',
		run: save,
	},
	{
		description: 'export the conversation as markdown',
		command: 'export',
		argument: '[folder]',
		unavailable: needsTurns,
		run: exportThread,
	},
	{
		description: 'delete this conversation and its history',
		command: 'clear',
		unavailable: context => needsTurns(context) || cannotClear(context),
		run: clear,
	},
];
