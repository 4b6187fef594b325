import type {Agent} from '../../library/protocol/agent.js';
import {type AddressParts, isToken, subjectFor} from '../../library/protocol/subjects.js';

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

/** Whether the protocol gives this subject to this address (§2). */
export const isStandardSubject = (subject: string | undefined, {agent, owner, name}: AddressParts): boolean =>
	[agent, abbreviations.get(agent)].some(
		token => token && subject === subjectFor('prompt', {agent: token, owner, name}),
	);

export const hasStandardSubject = (agent: Agent): boolean => isStandardSubject(agent.prompt?.subject, agent);

/** Where the agent at a full address answers for its status, if it keeps to the standard subjects. */
export function statusSubjectFor(target: string): string | undefined {
	const [agent = '', owner = '', name = '', ...rest] = target.split('/');
	if (rest.length > 0 || ![agent, owner, name].every(isToken)) return undefined;
	return subjectFor('status', {agent: abbreviations.get(agent) ?? agent, owner, name});
}
