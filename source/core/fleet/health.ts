import type {Agent} from '../../library/protocol/agent.js';
import {matchTarget} from '../bus/targets.js';
import {count} from '../text/words.js';
import {callsOf, isStuck, longestSilence, maxFailuresInARow, type Reporting} from './load.js';
import {isPerson} from './person.js';
import {sortByReporting} from './snapshot.js';
import {errorPercent, type Stats, sumOf} from './stats.js';
import {ageText, lastErrorText, type Names, senderText} from './wording.js';

export type Requirement = {readonly filter: string; readonly instances: number};

export type Rules = {
	readonly required: readonly Requirement[];
	readonly maxErrorPercent?: number;
	/** Whether an instance that is stuck, or keeps failing, is a fault. */
	readonly checksWork?: boolean;
	/** How long a running call may be silent before it is stuck, in place of each host's own limit. */
	readonly stuckAfterMs?: number;
};

type AtInstance = {readonly address: string; readonly instanceId: string};

/** Why the fleet is unhealthy. `message` and `address` hold agents' own text, so treat them as untrusted. */
type Reason = {readonly message: string} & (
	| {readonly type: 'empty'}
	| {readonly type: 'missing'; readonly filter: string; readonly required: number; readonly found: number}
	| {readonly type: 'errors'; readonly address: string; readonly requests: number; readonly errors: number}
	| (AtInstance & {
			readonly type: 'stuck';
			readonly ids: string[];
			readonly silentSeconds: number;
			readonly queued: number;
	  })
	| (AtInstance & {readonly type: 'failing'; readonly failures: number})
);

export type Health = {
	readonly reasons: readonly Reason[];
	/** The addresses that `maxErrorPercent` could not judge, since they report no count of errors. */
	readonly unreported: readonly string[];
	/** The addresses with an instance that does not say whether it is stuck or keeps failing. */
	readonly unchecked: readonly string[];
};

function shortfalls(agents: readonly Agent[], required: readonly Requirement[]): Reason[] {
	if (agents.length === 0 && required.length === 0) return [{type: 'empty', message: 'No agent answered.'}];
	return required.flatMap(({filter, instances}) => {
		const found = matchTarget(agents, filter).length;
		const message = `"${filter}" needs ${count(instances, 'instance')}, and ${found} answered.`;
		return found < instances ? [{type: 'missing', filter, required: instances, found, message}] : [];
	});
}

const maxNamedSenders = 3;

/** Who waits behind a stuck call, and since when. */
function queueText(host: Reporting, names?: Names): string {
	const {queued, calls} = host.workload;
	if (queued === 0) return '';
	const listed = calls.filter(({state}) => state === 'queued');
	const senders = [...new Set(listed.map(call => senderText(call, names)))];
	const who = senders.slice(0, maxNamedSenders).join(', ') + (senders.length > maxNamedSenders ? ' and others' : '');
	const oldestMs = listed[0]?.ageMs;
	return ` Queued behind it: ${queued}${who && ` (${who})`}${oldestMs === undefined ? '' : `, for up to ${ageText(oldestMs)}`}.`;
}

function stuckReason(host: Reporting, stuckAfterMs?: number, names?: Names): Reason {
	const {
		agent: {address, instanceId},
		workload,
	} = host;
	const stuck = callsOf(host, stuckAfterMs).filter(({state}) => state === 'stuck');
	const silentMs = longestSilence(workload) ?? 0;
	const quietest = stuck.find(call => call.silentMs === silentMs);
	const which = quietest ? `prompt ${quietest.id} (${senderText(quietest, names)})` : 'a prompt';
	const message = `${address} is stuck: ${which} has sent nothing for ${ageText(silentMs)}.${queueText(host, names)}`;
	const ids = stuck.map(({id}) => id);
	return {
		type: 'stuck',
		address,
		instanceId,
		ids,
		silentSeconds: Math.floor(silentMs / 1000),
		queued: workload.queued,
		message,
	};
}

function failingReason({agent, workload}: Reporting, stats?: Stats): Reason | undefined {
	const {address, instanceId} = agent;
	const {failuresInARow: failures = 0} = workload;
	if (failures < maxFailuresInARow) return undefined;
	const cause = lastErrorText(stats, Date.now());
	const message = `${address} failed its last ${failures} prompts.${cause && ` Last error${stats?.lastErrorAt ? '' : ':'} ${cause}`}`;
	return {type: 'failing', address, instanceId, failures, message};
}

/** Judges the agents that answered discovery. `stats` is by instance id. */
export function checkHealth(
	agents: readonly Agent[],
	stats: ReadonlyMap<string, Stats>,
	rules: Rules,
	names?: Names,
): Health {
	const {required, maxErrorPercent, checksWork, stuckAfterMs} = rules;
	const reasons = shortfalls(agents, required);
	const {hosts, silent: unchecked} = sortByReporting(
		agents.filter(agent => checksWork && !isPerson(agent)),
		stats,
	);
	for (const host of hosts) {
		if (isStuck(host, stuckAfterMs)) reasons.push(stuckReason(host, stuckAfterMs, names));
		const failing = failingReason(host, stats.get(host.agent.instanceId));
		if (failing) reasons.push(failing);
	}

	const unreported: string[] = [];
	if (maxErrorPercent === undefined) return {reasons, unreported, unchecked};

	const byAddress = new Map(agents.filter(agent => !isPerson(agent)).map(({address}) => [address, [] as Stats[]]));
	for (const {address, instanceId} of agents) {
		const reported = stats.get(instanceId);
		if (reported?.errors !== undefined) byAddress.get(address)?.push(reported);
	}

	for (const [address, all] of byAddress) {
		const sum = sumOf(all);
		if (!sum) unreported.push(address);
		else if ((errorPercent(sum) ?? 0) > maxErrorPercent) {
			const {requests, errors = 0} = sum;
			const message = `${address} failed ${errors} of ${count(requests, 'prompt')}, which is more than ${maxErrorPercent}%.`;
			reasons.push({type: 'errors', address, requests, errors, message});
		}
	}

	return {reasons, unreported, unchecked};
}
