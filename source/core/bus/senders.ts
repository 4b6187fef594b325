import {trustOf} from '../../library/caller/directory.js';
import type {AgentId} from '../../library/identity/agent-id.js';
import type {Agent} from '../../library/protocol/agent.js';
import type {BusConnection} from './bus.js';

/** An agent that prompts as soon as it has started is tracked a moment later, through its first heartbeat. */
const newcomerMs = 3000;

/** The agent registered with a sender's key, from the fleet that is tracked already. */
export async function agentOfSender({tracker, discovered}: BusConnection, id: AgentId): Promise<Agent | undefined> {
	const isIt = (agent: Agent): boolean =>
		agent.metadata.user_nkey === id.user && agent.metadata.account === id.account && trustOf(agent) === 'verified';
	const known = tracker.instances.find(({agent}) => isIt(agent));
	if (known) return known.agent;
	return new Promise(resolve => {
		const finish = (agent?: Agent): void => {
			stop();
			resolve(agent);
		};

		const stop = tracker.on(
			event => event.type === 'liveness' && isIt(event.instance.agent) && finish(event.instance.agent),
		);
		void discovered.then(() => setTimeout(finish, newcomerMs).unref());
	});
}
