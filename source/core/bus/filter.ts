import type {Agent} from '../../library/protocol/agent.js';

const abbreviations = new Map([
	['claude-code', 'cc'],
	['openclaw', 'oc'],
]);

/** The address with the agent as subjects abbreviate it (§2), such as `cc/alice/api`. */
export function shortAddress({agent, owner, name, prompt}: Agent): string {
	const token = /^agents\.prompt\.([^.]+)\.[^.]+\.[^.]+$/.exec(prompt?.subject ?? '')?.[1] ?? agent;
	return `${token === agent ? (abbreviations.get(agent) ?? agent) : token}/${owner}/${name}`;
}

/** What a filter is matched against. */
export const searchText = (agent: Agent): string => `${agent.address} ${shortAddress(agent)}`.toLowerCase();

/** A filter matches a search text that has each of its words, in any case. */
export function compileFilter(filter: string): (text: string) => boolean {
	const words = filter.toLowerCase().split(/\s+/);
	return text => words.every(word => text.includes(word));
}

/** Whether a target names this agent outright, so that no other agent's record could change its meaning. */
export const isNamedBy = (agent: Agent, target: string): boolean =>
	agent.address === target || agent.prompt?.subject === target;

/** One agent for each address that a target could mean. */
export function matchTarget(agents: Iterable<Agent>, target: string): Agent[] {
	const all = [...agents];
	const matches = compileFilter(target);
	let found = all.filter(agent => isNamedBy(agent, target));
	if (found.length === 0) found = all.filter(agent => shortAddress(agent) === target);
	// A full address that is absent must not fall to a neighbour: ops/ci/prod is not ops/ci/prod-old.
	const isFullAddress = /^[^/\s]+\/[^/\s]+\/[^/\s]+$/.test(target);
	if (found.length === 0 && !isFullAddress) found = all.filter(agent => matches(searchText(agent)));
	return [...new Map(found.map(agent => [agent.address, agent])).values()];
}
