import {trustOf} from '../../library/caller/directory.js';
import {discover} from '../../library/caller/discover.js';
import {hasConversations} from '../../library/caller/prompt.js';
import {formatAgentId} from '../../library/identity/agent-id.js';
import {claimedId} from '../../library/identity/registration.js';
import type {Agent} from '../../library/protocol/agent.js';
import {Failure} from '../../library/protocol/failure.js';
import type {AddressParts} from '../../library/protocol/subjects.js';
import type {BusConnection} from '../bus/bus.js';
import {shortAddress} from '../bus/filter.js';
import {agentFor, findRecipient, TargetFailure} from '../bus/targets.js';
import {safeLine} from '../text/safe.js';
import type {TrustedKeys} from '../trust/trusted-keys.js';
import type {ToolReport} from './job.js';

const maxListed = 50;
const parts = ['agent', 'owner', 'name'] as const;

type Instances = [Agent, ...Agent[]];

function toEntry([subject, instances]: [string, Instances]): ToolReport {
	const [first] = instances;
	const [identity, ...others] = instances.map(({metadata}) => claimedId(metadata)).map(id => id && formatAgentId(id));
	return {
		address: safeLine(subject, 1024),
		...Object.fromEntries(parts.map(part => [part, safeLine(first[part])])),
		description: safeLine(first.description, 300),
		identity: identity ?? null,
		// Any instance may take the prompt, so one that is verified does not speak for the others.
		identity_verified: others.every(id => id === identity) && instances.every(each => trustOf(each) === 'verified'),
		requires_signed_prompts: instances.some(({prompt}) => prompt?.minSenderTrust === 'signed'),
		accepts_attachments: instances.every(({prompt}) => prompt?.attachmentsOk),
		...(instances.every(hasConversations) && {keeps_conversations: true}),
		instances: instances.length,
	};
}

/** The values that most agents have, each with its count. */
function commonest(agents: readonly Agent[], part: keyof AddressParts): ToolReport {
	const counts = new Map<string, number>();
	for (const agent of agents) counts.set(agent[part], (counts.get(agent[part]) ?? 0) + 1);
	const top = [...counts].sort((a, b) => b[1] - a[1]).slice(0, 20);
	return Object.fromEntries(top.map(([value, count]) => [safeLine(value), count]));
}

/** The agents that answer now, one entry for each prompt subject. */
export async function describeFleet({nc}: BusConnection, filter: Partial<AddressParts>): Promise<ToolReport> {
	const bySubject = new Map<string, Instances>();
	for (const agent of await discover(nc)) {
		if (!agent.prompt || parts.some(part => filter[part] && filter[part] !== agent[part])) continue;
		const known = bySubject.get(agent.prompt.subject);
		if (known) known.push(agent);
		else bySubject.set(agent.prompt.subject, [agent]);
	}

	const agents = [...bySubject].slice(0, maxListed).map(toEntry);
	if (bySubject.size <= maxListed) return {agents};
	const firsts = [...bySubject.values()].map(([first]) => first);
	return {
		agents,
		total: bySubject.size,
		by_agent: commonest(firsts, 'agent'),
		by_owner: commonest(firsts, 'owner'),
		note: `Only ${maxListed} of ${bySubject.size} are listed. Filter by agent, owner or name.`,
	};
}

const isAbsent = (error: unknown): boolean => error instanceof TargetFailure && error.matches === 0;

/** The agent at a prompt subject or a whole address. A guess at part of one must not reach whoever happens to match. */
export async function agentAt(connection: BusConnection, address: string, trusted: TrustedKeys): Promise<Agent> {
	const {tracker} = connection;
	// An agent that has just started may not have sent a heartbeat yet.
	const recipient = await findRecipient(connection, address)
		.catch(error =>
			isAbsent(error) ? findRecipient({...connection, discovered: tracker.refresh()}, address) : Promise.reject(error),
		)
		.catch(error => {
			throw isAbsent(error) ? new Failure('unreachable', `${error.message} See discover_agents.`) : error;
		});
	const agent = agentFor(tracker, recipient, trusted);
	if ([agent.prompt?.subject, agent.address, shortAddress(agent)].includes(address)) return agent;
	throw new Failure(
		'invalid',
		`That is not a whole address, so nothing was sent. Did you mean ${safeLine(agent.address)}?`,
	);
}
