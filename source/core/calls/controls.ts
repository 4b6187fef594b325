import type {NatsConnection} from '@nats-io/transport-node';
import {prompt} from '../../library/caller/prompt.js';
import type {Agent} from '../../library/protocol/agent.js';
import {type Controls, controlsExtension, type Update} from '../../library/protocol/controls.js';

export const hasControls = ({prompt}: Agent): boolean => prompt?.extensions.includes(controlsExtension) === true;

/** The controls of a prompt whose reply a console will show. Without updates, its steps and questions are plain text. */
export const withUpdates = (agent: Agent, controls?: Controls): Controls | undefined =>
	hasControls(agent) ? {...controls, updates: true} : undefined;

/** Sends a request about a conversation, which is no prompt, and gives what the host answers. `onUpdate` hears each part at once. */
export async function requestControls(
	nc: NatsConnection,
	agent: Agent,
	conversation: string | undefined,
	controls: Controls & Required<Pick<Controls, 'request'>>,
	onUpdate?: (update: Update) => void,
): Promise<Update[]> {
	const extras = {[controlsExtension]: {...controls, updates: true}};
	const updates: Update[] = [];
	for await (const event of await prompt(nc, agent, controls.request, {conversation, extras, trace: false})) {
		if (event.type !== 'update') continue;
		updates.push(event.update);
		onUpdate?.(event.update);
	}

	return updates;
}
