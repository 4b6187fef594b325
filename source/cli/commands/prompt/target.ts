import {isNamedBy, matchTarget, shortAddress} from '../../../core/bus/filter.js';
import {safeLine} from '../../../core/text/safe.js';
import type {Tracker} from '../../../library/caller/tracker.js';
import type {Connection} from '../../../library/connection/connect.js';
import {ConnectionState} from '../../../library/connection/state.js';
import type {Agent} from '../../../library/protocol/agent.js';
import {Failure} from '../../../library/protocol/failure.js';
import {whyEmpty} from '../../script/connection.js';

const maxCandidates = 20;

/** `cc/alice/api` is as exact as the subject that it spells. */
const isSpelledBy = (agent: Agent, target: string): boolean =>
	agent.prompt?.subject === `agents.prompt.${target.replaceAll('/', '.')}` && shortAddress(agent) === target;

function ambiguity(target: string, agents: readonly Agent[]): Failure {
	const addresses = agents.map(({address}) => address).sort();
	const lines = addresses.slice(0, maxCandidates).map(address => `  ${safeLine(address)}`);
	if (addresses.length > lines.length) lines.push(`  and ${addresses.length - lines.length} more`);
	return new Failure('invalid', `"${target}" matches ${addresses.length} addresses. Name one:\n${lines.join('\n')}`);
}

/** Starts the tracker. Only a filter has to wait for the whole fleet to answer. */
export async function findTarget(nc: Connection, tracker: Tracker, target: string): Promise<Agent> {
	const problems = new Map<string, string>();
	let stopListening = (): void => {};
	const named = await new Promise<Agent | undefined>((resolve, reject) => {
		stopListening = tracker.on(event => {
			if (event.type === 'problem') problems.set(event.kind, event.message);
			const agent = event.type === 'liveness' && event.instance.agent;
			if (agent && (isNamedBy(agent, target) || isSpelledBy(agent, target))) resolve(agent);
		});
		tracker.start().then(() => resolve(undefined), reject);
	});
	stopListening();
	if (named) return named;

	// In part of a fleet, a filter may seem to match one address when it matches several.
	if (ConnectionState.of(nc).outages > 0)
		throw new Failure('unreachable', 'The connection broke during discovery. Try again.');
	if (problems.has('limit')) throw new Failure('invalid', `${problems.get('limit')} Nothing was sent.`);
	const everyone = tracker.instances.map(({agent}) => agent);
	const found = matchTarget(everyone, target);
	if (found.length > 1) throw ambiguity(target, found);
	if (found[0]) return found[0];
	const why = problems.get('denied') ?? whyEmpty(nc, target, everyone.length);
	throw new Failure('unreachable', everyone.length > 0 ? why : `Cannot find "${target}". ${why}`);
}
