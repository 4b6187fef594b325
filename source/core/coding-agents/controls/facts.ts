import type {AgentCommand, ConversationState} from '../../../library/protocol/controls.js';
import {safeLine} from '../../text/safe.js';
import type {AgentKind, AgentUpdate} from '../agents/kind.js';

/** A skill's description can run to pages, and all the commands must fit one message. */
const maxDescriptionLength = 160;

/** What an agent says of a session as a whole, as opposed to one turn. */
export class SessionFacts {
	commands: readonly AgentCommand[];
	title?: string;
	context: ConversationState['context'] = null;
	readonly #unlisted: readonly AgentCommand[];

	constructor({controls}: AgentKind) {
		this.#unlisted = controls?.unlistedCommands ?? [];
		this.commands = this.#unlisted;
	}

	/** False if the update is about something else. */
	follow(update: AgentUpdate): boolean {
		if (update.sessionUpdate === 'usage_update') this.context = {used: update.used, size: update.size};
		else if (update.sessionUpdate === 'session_info_update' && update.title) this.title = update.title;
		else if (update.sessionUpdate === 'available_commands_update') {
			// A name such as `memory show` is only a command with its input.
			const listed = update.availableCommands.filter(({name}) => /^\S+$/.test(name));
			this.commands = [
				...listed.map(({name, description, input}) => ({
					name,
					description: safeLine(description, maxDescriptionLength),
					hint: input?.hint,
				})),
				...this.#unlisted.filter(({name}) => !listed.some(each => each.name === name)),
			];
		} else return false;
		return true;
	}
}
