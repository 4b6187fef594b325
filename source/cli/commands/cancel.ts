import type {BusConnection} from '../../core/bus/bus.js';
import {findRecipient} from '../../core/bus/targets.js';
import {type Cancellation, cancelAt, failureLines} from '../../core/fleet/cancelling.js';
import {callsOf, type FleetCall} from '../../core/fleet/load.js';
import {isLive} from '../../core/fleet/running.js';
import {sortByReporting, statsOf} from '../../core/fleet/snapshot.js';
import {safeLine} from '../../core/text/safe.js';
import {discover} from '../../library/caller/discover.js';
import type {Connection} from '../../library/connection/connect.js';
import type {Agent} from '../../library/protocol/agent.js';
import {Failure} from '../../library/protocol/failure.js';
import {type ScriptOptions, withConnection} from '../script/connection.js';
import {exitCodeOf} from '../script/exit-codes.js';
import {withFleet} from '../script/fleet.js';
import {note, print, printJson} from '../script/output.js';

/** An ID that has ended meanwhile is no reason to spare the others, but one that could mean several calls is. */
function callsStartingWith(start: string, calls: readonly FleetCall[]): FleetCall[] {
	const exact = calls.filter(({id}) => id === start);
	const found = exact.length > 0 ? exact : calls.filter(({id}) => id.startsWith(start));
	const ids = new Set(found.map(({id}) => id));
	if (ids.size <= 1) return found;
	throw new Failure('invalid', `${ids.size} IDs start with ${start}, so nothing was cancelled. Give more of it.`);
}

function whyUnknown(start: string, agents: readonly Agent[]): string {
	if (agents.some(({address}) => address.split('/').includes(start))) {
		return `That names an agent, and no prompt. To stop all of its prompts: agent-console cancel --all ${start}`;
	}

	return /^[\da-f]{32}$/.test(start)
		? 'That is a call ID, which hosts keep private, so the prompt may still be running. For its ID, see: agent-console ps'
		: 'No host lists it, so it may have ended. See: agent-console ps';
}

async function cancelByIds(nc: Connection, starts: readonly string[]): Promise<Cancellation[]> {
	const agents = await discover(nc);
	const calls = sortByReporting(agents, await statsOf(nc, agents)).hosts.flatMap(host => callsOf(host));
	const unknown: Cancellation[] = [];
	const orders = new Map<Agent, Set<string>>();
	for (const start of new Set(starts)) {
		const found = callsStartingWith(start, calls);
		if (found.length === 0) unknown.push({id: start, failure: new Failure('unreachable', whyUnknown(start, agents))});
		for (const {agent, id} of found) orders.set(agent, (orders.get(agent) ?? new Set<string>()).add(id));
	}

	const results = await Promise.all([...orders].map(([agent, ids]) => cancelAt(nc, agent, [...ids])));
	return [...results.flat(), ...unknown];
}

async function cancelAll(connection: BusConnection, target: string): Promise<Cancellation[]> {
	const {nc, tracker, discovered} = connection;
	// The first instance to answer is enough for a prompt, but a cancel must reach them all.
	const [{address}] = await Promise.all([findRecipient(connection, target), discovered]);
	const agents = tracker
		.at(address)
		.filter(isLive)
		.map(({agent}) => agent);
	const results = (await Promise.all(agents.map(agent => cancelAt(nc, agent, 'all')))).flat();
	if (results.length === 0) note(`No prompt is open at ${safeLine(address)}.`);
	return results;
}

const aboutDecisions = 'A cancel decides nothing, so a caller that asked for a decision goes on waiting for one.';

const toJson = ({id, address, failure}: Cancellation) => ({
	id: id ?? null,
	address: address ?? null,
	cancelled: !failure,
	message: failure?.message ?? null,
});

type CancelOptions = ScriptOptions & {readonly ids: readonly string[]; readonly target?: string};

export async function runCancel({ids, target, ...options}: CancelOptions): Promise<number> {
	const results = await (target === undefined
		? withConnection(options.connect, nc => cancelByIds(nc, ids))
		: withFleet(options, connection => cancelAll(connection, target)));
	const ended = results.filter(({failure}) => !failure);
	if (options.isJson) printJson(results.map(toJson));
	else print(ended.map(({id, address = ''}) => `Cancelled ${id} at ${safeLine(address)}.\n`).join(''));
	if (ended.some(({address}) => address?.startsWith('human/'))) note(aboutDecisions);
	for (const line of failureLines(results)) note(line);
	const codes = new Set(results.flatMap(({failure}) => (failure ? exitCodeOf(failure) : [])));
	return codes.size > 0 ? Math.min(...codes) : 0;
}
