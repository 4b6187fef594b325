// What a sender may choose and run. The host enforces it here, whatever a caller chooses to show.
import type {AgentCommand, AgentOption, CommandCall, OptionValue} from '../../../library/protocol/controls.js';
import {RequestRejectedError} from '../../../library/protocol/failure.js';
import {safeLine} from '../../text/safe.js';
import {planMode} from '../modes.js';
import type {Session} from '../session.js';

/** How many values an error names. */
const maxListed = 100;

export type Rights = {
	/** Whether the sender is the person who runs the agent, as under `run`. */
	readonly isOwner: boolean;
	/** The modes that the owner has agreed to in this project. */
	readonly confirmed: readonly string[];
};

function allowedModes({values, current}: AgentOption, {options, kind}: Session, rights: Rights): OptionValue[] {
	const isInForce = (value: string): boolean => value === options.startMode || value === current;
	// Of an agent that we do not know, we cannot say that its plan mode keeps the operator's limits.
	if (!rights.isOwner) return values.filter(({value}) => isInForce(value) || (value === planMode && kind.release));
	const needsConfirming = ({value, level}: OptionValue): boolean =>
		level === 'unguarded' || ((level === 'edits' || level === 'sandboxed') && !rights.confirmed.includes(value));
	return values.map(each => (!isInForce(each.value) && needsConfirming(each) ? {...each, confirm: true} : each));
}

export const allowedOptions = (options: readonly AgentOption[], session: Session, rights: Rights): AgentOption[] =>
	options
		.filter(({id}) => rights.isOwner || id === 'mode' || id === 'model' || id === 'effort')
		.map(option => (option.id === 'mode' ? {...option, values: allowedModes(option, session, rights)} : option));

/** An agent obeys its commands unasked: to log out, to install an extension, or to run a line of shell. */
export const allowedCommands = ({facts}: Session, isOwner: boolean): AgentCommand[] =>
	facts.commands.flatMap(command => {
		if (isOwner) return command;
		return command.name === 'compact' ? {...command, hint: undefined} : [];
	});

function refusal(problem: string, allowed: readonly string[]): RequestRejectedError {
	const more = allowed.length > maxListed ? ` and ${allowed.length - maxListed} more` : '';
	const remedy =
		allowed.length > 0 ? `Choose from: ${allowed.slice(0, maxListed).join(', ')}${more}` : 'It offers none';
	return new RequestRejectedError(400, `${safeLine(problem, 200)}. ${safeLine(remedy, 4000)}`, {error: 'not_offered'});
}

/** Throws, naming what may be chosen, unless this is on offer. */
export function valueFor(options: readonly AgentOption[], id: string, value: string): OptionValue {
	const values = options.find(option => option.id === id)?.values;
	const ids = options.map(option => option.id);
	if (!values) throw refusal(`this agent lets you set no option "${id}"`, ids);
	const found = values.find(each => each.value === value);
	if (found) return found;
	const allowed = values.map(each => each.value);
	throw refusal(`this agent lets you set no ${id} "${value}"`, allowed);
}

/** The prompt that runs a command. Throws unless the sender may run it. */
export function commandLine({name, input = ''}: CommandCall, session: Session, isOwner: boolean): string {
	const names = allowedCommands(session, isOwner).map(command => command.name);
	if (!names.includes(name)) throw refusal(`this agent lets you run no command "${name}"`, names);
	if (input !== '' && !isOwner) throw new RequestRejectedError(400, `${name} takes nothing after it here`);
	// A name that has a sign of its own, such as `$review`, is written without a slash.
	return `${name.startsWith('$') ? '' : '/'}${name} ${input}`.trim();
}
