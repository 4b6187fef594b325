// Under `run`, the agent's folder is on this machine: `@` names one of its files, and `!` runs a command there.
import {withoutSecrets} from '../../core/programs/environment.js';
import {ShellCommand} from '../../core/programs/shell-command.js';
import {safeLine} from '../../core/text/safe.js';
import {shown} from '../../library/connection/files.js';
import {commandOutput, commandReport} from '../pages/command-output.js';
import type {App} from '../state/app.js';
import {newEditor} from '../state/editor.js';
import {page} from '../state/overlay.js';
import {type Action, type Context, on} from './action.js';

const folderOf = ({project, focus: {conversation}}: App): string | undefined =>
	conversation && project?.sessionOf(conversation.address)?.folder;

const hasFiles = ({app}: Context): boolean => Boolean(app.project?.mention.isOpen && app.project.mention.paths?.length);

function openFiles({app}: Context): Promise<void> | undefined {
	const [{draft}, folder] = [app.focus, folderOf(app)];
	draft?.insert('@');
	return draft && folder ? app.project?.mention.open(draft, folder) : undefined;
}

function stepInFiles({app}: Context, by: 1 | -1): void {
	const mention = app.project?.mention;
	if (mention?.paths) mention.index = (mention.index + by + mention.paths.length) % mention.paths.length;
}

/** An empty line shows the last command again. */
function runCommand(app: App, line: string, folder: string): void {
	const {project, focus} = app;
	if (project && line.trim() !== '') {
		const env = withoutSecrets(process.env, {noContext: true});
		const command = new ShellCommand(line, folder, env, () => app.changed());
		project.lastCommand = {...page(`$ ${safeLine(line)}`, commandOutput(command), {startsAtEnd: true}), command};
	}

	focus.overlay = project?.lastCommand;
}

function askForCommand({app}: Context): void {
	const {focus, project} = app;
	// A second would leave the first running where nobody could see or stop it.
	if (project?.lastCommand?.command?.isOver === false) {
		focus.overlay = project.lastCommand;
		app.notices.say('This command is still running. Ctrl+C stops it.');
		return;
	}

	const [editor, folder = ''] = [newEditor(), folderOf(app)];
	// It may have been a prompt that happened to start so.
	const keep = (): void => void (editor.isEmpty || focus.draft?.insert(`!${editor.text}`));
	focus.overlay = {
		type: 'field',
		label: `Run in ${safeLine(shown(folder), 30)}`,
		sigil: '!',
		editor,
		onAccept: line => runCommand(app, line, folder),
		onCancel: keep,
		onLeave: keep,
	};
}

function addOutput({app: {focus, notices}}: Context): void {
	const command = focus.page?.command;
	if (!command?.isOver) notices.say('It is still running. Ctrl+C stops it.');
	else {
		focus.overlay = undefined;
		focus.draft?.paste(commandReport(command));
	}
}

const isCommandRunning = ({app}: Context): boolean => app.focus.page?.command?.isOver === false;

export const folderActions: Action[] = [
	{
		description: "under run, complete the path of one of the agent's files",
		bindings: [on('composer', '@')],
		applies: ({app}) => folderOf(app) !== undefined && app.focus.draft?.lastWord === '',
		run: openFiles,
	},
	{
		description: 'in the list of files, take the marked one',
		bindings: [on('composer', 'tab', 'enter')],
		hint: 'take',
		applies: hasFiles,
		run: ({app}) => app.project?.mention.take(),
	},
	{
		description: 'in the list of files, mark the one below or above',
		bindings: [on('composer', 'down', 'up')],
		hint: 'choose',
		applies: hasFiles,
		run: context => stepInFiles(context, context.key === 'up' ? -1 : 1),
	},
	{
		description: 'close the list of files',
		bindings: [on('composer', 'escape')],
		hint: 'close',
		applies: ({app}) => app.project?.mention.isOpen === true,
		run: ({app}) => app.project?.mention.close(),
	},
	{
		description: "under run, on an empty draft, run a shell command in the agent's folder",
		bindings: [on('composer', '!')],
		applies: ({app}) => folderOf(app) !== undefined && app.focus.draft?.isEmpty === true,
		run: askForCommand,
	},
	{
		description: "add a shell command's output to the draft",
		bindings: [on('page', 'enter')],
		hint: 'add to prompt',
		applies: ({app}) => app.focus.page?.command !== undefined,
		isHinted: context => !isCommandRunning(context),
		run: addOutput,
	},
	{
		description: 'stop a shell command',
		bindings: [on('page', 'ctrl+c', 'escape')],
		hint: 'stop',
		applies: isCommandRunning,
		run: ({app}) => app.focus.page?.command?.stop(),
	},
];
