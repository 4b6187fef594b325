// A coding agent's own commands and skills, and its earlier conversations.

import {ageText} from '../../core/fleet/wording.js';
import {safeLine} from '../../core/text/safe.js';
import {dotted} from '../../core/text/words.js';
import type {AgentCommand} from '../../library/protocol/controls.js';
import {Failure} from '../../library/protocol/failure.js';
import type {App} from '../state/app.js';
import type {Conversation} from '../state/conversation.js';
import {filterPicker} from '../state/overlay.js';
import {type Action, type Context, needsRest} from './action.js';
import {isStillWanted, needsControls} from './agent-options.js';

function commandAction(conversation: Conversation, {name, description, hint}: AgentCommand): Action {
	const {agent = '', commands = []} = conversation.controls.state;
	const bare = name.replace(/^\$/, '');
	const short = safeLine(bare === name || !commands.some(each => each.name === bare) ? bare : name).toLowerCase();
	const command = `${safeLine(agent)}:${short}`;
	return {
		description: dotted(safeLine(description), safeLine(hint ?? '')),
		command,
		aliases: [short, `${conversation.address.split('/')[0]}:${short}`],
		takesAnything: true,
		run({app}, input) {
			const text = `/${command} ${input}`.trim();
			conversation.submit({text, files: [], controls: {command: {name, input}}});
			app.focus.pane = 'composer';
		},
	};
}

/** The commands of the agent that has the focus. They come after ours, which so win a clash. */
export const agentCommands = ({focus: {conversation}}: App): Action[] =>
	conversation?.controls.state.commands?.map(command => commandAction(conversation, command)) ?? [];

const needsControlsAtRest = (context: Context): string | false => needsControls(context) || needsRest(context);

async function resume({app}: Context, filter: string): Promise<void> {
	const {conversation} = app.focus;
	const listing = conversation?.controls.request({request: 'list'});
	if (!conversation || !listing || !(await isStillWanted(app, listing))) return;
	const listed = (await listing).flatMap(update => (update.kind === 'conversations' ? update.conversations : []));
	if (listed.length === 0) throw new Failure('invalid', 'There is no earlier conversation to resume.');
	const inUse = app.conversationNames.nameOf(conversation.address);
	const choices = listed.map(({name, title, updated}) => ({
		label: safeLine(title),
		detail: dotted(updated !== undefined && `${ageText(Date.now() - updated)} ago`, name === inUse && 'this one'),
		pick() {
			app.focus.pane = 'composer';
			return conversation.resume(name, `/resume ${safeLine(title)}`);
		},
	}));
	app.focus.overlay = filterPicker('Resume', choices, {filter});
}

async function toTerminal({app, shell}: Context): Promise<void> {
	const {conversation} = app.focus;
	const [released] = (await conversation?.controls.request({request: 'release'})) ?? [];
	if (released?.kind !== 'released') return;
	const command = safeLine(released.command, 4000);
	shell.copy(command);
	app.notices.say(`Copied: ${command}`);
}

export const resumeActions: Action[] = [
	{
		description: 'go on with an earlier conversation of a coding agent',
		command: 'resume',
		argument: '[title]',
		unavailable: needsControlsAtRest,
		run: resume,
	},
	{
		description: "print the command that continues this conversation in the agent's own terminal",
		command: 'terminal',
		unavailable: needsControlsAtRest,
		run: toTerminal,
	},
];
