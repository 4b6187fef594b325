import type {Agent} from '../../library/protocol/agent.js';
import {abbreviations, isStandardSubject, isToken, subjectFor} from '../../library/protocol/subjects.js';

/** The address with the agent as subjects abbreviate it (§2), such as `cc/alice/api`. */
export function shortAddress({agent, owner, name, prompt}: Agent): string {
	const token = /^agents\.prompt\.([^.]+)\.[^.]+\.[^.]+$/.exec(prompt?.subject ?? '')?.[1] ?? agent;
	return `${token === agent ? (abbreviations.get(agent) ?? agent) : token}/${owner}/${name}`;
}

/** Each address that a record could be taken for: its own and its short one, abbreviated or not. */
export function spellingsOf(agent: Agent): string[] {
	const given = [agent.address, shortAddress(agent)];
	const inFull = [...abbreviations].flatMap(([full, short]) =>
		given.flatMap(address => (address.startsWith(`${short}/`) ? full + address.slice(short.length) : [])),
	);
	return [...new Set([...given, ...inFull])];
}

/** What a filter is matched against. */
export const searchText = (agent: Agent): string => `${agent.address} ${shortAddress(agent)}`.toLowerCase();

/** A filter matches a search text that has each of its words, in any case. */
export function compileFilter(filter: string): (text: string) => boolean {
	const words = filter.toLowerCase().split(/\s+/);
	return text => words.every(word => text.includes(word));
}

export const hasStandardSubject = (agent: Agent): boolean => isStandardSubject(agent.prompt?.subject, agent);

/** Where the agent at a full address answers for its status, if it keeps to the standard subjects. */
export function statusSubjectFor(target: string): string | undefined {
	const [agent = '', owner = '', name = '', ...rest] = target.split('/');
	if (rest.length > 0 || ![agent, owner, name].every(isToken)) return undefined;
	return subjectFor('status', {agent: abbreviations.get(agent) ?? agent, owner, name});
}
