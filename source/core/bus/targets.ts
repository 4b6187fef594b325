// The one way from what a person names to the subject that their words go to.
import type {KeyList} from '../../library/approvals/key-list.js';
import {maySignOn} from '../../library/approvals/who.js';
import type {Instance} from '../../library/caller/instance.js';
import type {Tracker} from '../../library/caller/tracker.js';
import {ConnectionState} from '../../library/connection/state.js';
import type {Agent} from '../../library/protocol/agent.js';
import {Failure} from '../../library/protocol/failure.js';
import {isLive} from '../fleet/running.js';
import {safeLine} from '../text/safe.js';
import type {TrustedKeys} from '../trust/trusted-keys.js';
import type {BusConnection} from './bus.js';
import {compileFilter, hasStandardSubject, searchText, shortAddress, spellingsOf} from './filter.js';

const maxListed = 20;

/** `subject` is set if the person named one, and then no other may stand in for it. */
export type Recipient = {readonly address: string; readonly subject?: string};

/** A target that means no address, or several. */
export class TargetFailure extends Failure {
	constructor(
		message: string,
		readonly matches: number,
	) {
		super(matches > 0 ? 'invalid' : 'unreachable', message);
	}
}

function listed(texts: Iterable<string>): string {
	const all = [...texts].sort();
	const lines = all.slice(0, maxListed).map(text => `\n  ${safeLine(text)}`);
	return lines.join('') + (all.length > lines.length ? `\n  and ${all.length - lines.length} more` : '');
}

/** The agents that a target could mean. */
export function matchTarget(agents: readonly Agent[], target: string): Agent[] {
	const named = agents.filter(agent => agent.address === target || agent.prompt?.subject === target);
	if (named.length > 0) return named;
	// A full address that is absent must not fall to a neighbour: ops/ci/prod is not ops/ci/prod-old.
	if (/^[^/\s]+\/[^/\s]+\/[^/\s]+$/.test(target)) return agents.filter(agent => shortAddress(agent) === target);
	const matches = compileFilter(target);
	return agents.filter(agent => matches(searchText(agent)));
}

/** Whether no other instance's record could change what the target means. */
const settles = (agent: Agent, target: string): boolean =>
	agent.prompt?.subject === target ||
	((agent.address === target || shortAddress(agent) === target) && hasStandardSubject(agent));

const recipientOf = ({address, prompt}: Agent, target: string): Recipient =>
	prompt?.subject === target ? {address, subject: target} : {address};

/** A standard address or a subject is found as soon as it answers. Anything else waits for the whole discovery. */
export async function findRecipient({nc, tracker, discovered}: BusConnection, target: string): Promise<Recipient> {
	const {outages} = ConnectionState.of(nc);
	const problems = new Map<string, string>();
	const live = (): Agent[] => tracker.instances.filter(isLive).map(({agent}) => agent);
	let stopListening = (): void => {};
	const settled =
		live().find(agent => settles(agent, target)) ??
		(await new Promise<Agent | undefined>((resolve, reject) => {
			stopListening = tracker.on(event => {
				if (event.type === 'problem') problems.set(event.kind, event.message);
				else if (event.type === 'liveness' && settles(event.instance.agent, target)) resolve(event.instance.agent);
			});
			discovered.then(() => resolve(undefined), reject);
		}));
	stopListening();
	if (settled) return recipientOf(settled, target);

	// In part of a fleet, a filter may seem to match one address when it matches several.
	if (ConnectionState.of(nc).outages > outages) {
		throw new Failure('unreachable', 'The connection broke during discovery. Try again.', 'disconnected');
	}

	if (problems.has('limit')) throw new Failure('invalid', `${problems.get('limit')} Nothing was sent.`);
	const found = matchTarget(live(), target);
	const addresses = new Set(found.map(({address}) => address));
	if (addresses.size > 1) {
		throw new TargetFailure(
			`"${target}" matches ${addresses.size} addresses. Name one:${listed(addresses)}`,
			addresses.size,
		);
	}

	if (found[0]) return recipientOf(found[0], target);
	if (problems.has('denied'))
		throw new Failure('unreachable', `Cannot find "${target}". ${problems.get('denied')}`, 'denied');
	throw new TargetFailure(`Cannot find "${target}".`, 0);
}

/** Anyone can register an address on a subject of their own. If the list has a key for it, that key must have signed. */
function isImpostor({agent, trust}: Instance, keys: KeyList): boolean {
	return spellingsOf(agent).some(address => {
		const isListed = keys.withRetired.keysOf(address).length > 0;
		if (!isListed || maySignOn(address, agent.prompt?.subject ?? '')) return false;
		return !(trust === 'verified' && keys.admits([address], agent.metadata.user_nkey ?? ''));
	});
}

/** The instances at an address, less those that only pose as it. */
function genuineAt(tracker: Tracker, address: string, trusted: TrustedKeys): Instance[] {
	const all = tracker.at(address);
	const genuine = all.filter(each => hasStandardSubject(each.agent) || !isImpostor(each, trusted.load()));
	if (genuine.length > 0 || all.length === 0) return genuine;
	const problem = `${safeLine(address)} is registered only on a subject that is not its own, and without the signature of the key that you trust for it, so nothing was sent.`;
	const subjects = new Set(all.map(({agent}) => agent.prompt?.subject ?? '(none)'));
	throw new Failure(
		'unreachable',
		`${problem} If you know this to be the same agent, give it as the target:${listed(subjects)}`,
	);
}

/** The record to send by, as the fleet stands now. An address means its standard subject if any instance has that. */
export function agentFor(tracker: Tracker, {address, subject}: Recipient, trusted: TrustedKeys): Agent {
	const all =
		subject === undefined
			? genuineAt(tracker, address, trusted)
			: tracker.at(address).filter(({agent}) => agent.prompt?.subject === subject);
	const standard = all.filter(({agent}) => hasStandardSubject(agent));
	const candidates = standard.length > 0 ? standard : all;
	const agents = (candidates.some(isLive) ? candidates.filter(isLive) : candidates).map(({agent}) => agent);
	const subjects = new Set(agents.map(({prompt}) => prompt?.subject ?? '(none)'));
	if (standard.length === 0 && subjects.size > 1) {
		const problem = `${safeLine(address)} takes prompts on ${subjects.size} subjects, so nothing was sent.`;
		throw new Failure('invalid', `${problem} Give one of them as the target:${listed(subjects)}`);
	}

	if (agents[0]) return agents[0];
	throw new Failure('unreachable', `${safeLine(address)} is not on the bus, so nothing was sent.`);
}
