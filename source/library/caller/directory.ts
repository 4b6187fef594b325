import type {NatsConnection} from '@nats-io/transport-node';
import {type AgentId, formatAgentId} from '../identity/agent-id.js';
import {claimedId, registrationTrust, type Trust} from '../identity/registration.js';
import type {Agent} from '../protocol/agent.js';
import {discover} from './discover.js';

const cacheMs = 10_000;

/** How far an agent's registration proves its key. Checks a signature, so keep it off hot paths. */
export const trustOf = (agent: Agent): Trust => registrationTrust(agent.metadata, agent.prompt?.subject ?? '');

async function indexByClaim(nc: NatsConnection): Promise<Map<string, Agent[]>> {
	const index = new Map<string, Agent[]>();
	for (const agent of await discover(nc).catch(() => [])) {
		const id = claimedId(agent.metadata);
		if (!id) continue;
		const claimants = index.get(formatAgentId(id)) ?? [];
		claimants.push(agent);
		index.set(formatAgentId(id), claimants);
	}

	return index;
}

/** Reverse lookup (§13): the address of the agent whose `id_sig` verifies for an ID. It authorises nothing. */
export function directory(nc: NatsConnection): (id: AgentId) => Promise<string | undefined> {
	let index: Promise<Map<string, Agent[]>> | undefined;
	return async id => {
		index ??= indexByClaim(nc).finally(() => {
			setTimeout(() => {
				index = undefined;
			}, cacheMs).unref();
		});
		return (await index).get(formatAgentId(id))?.find(agent => trustOf(agent) === 'verified')?.address;
	};
}
