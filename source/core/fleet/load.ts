// What follows from the calls that hosts report. Every face judges "stuck" and "keeps failing" here.
import type {Agent} from '../../library/protocol/agent.js';
import {
	defaultStuckAfterMs,
	type ListedCall,
	type ListedState,
	type Workload,
} from '../../library/protocol/workload.js';
import {isPerson} from './person.js';

/** This many failures in a row mean that an agent does not work. */
export const maxFailuresInARow = 5;

/** One instance, and what it reports. */
export type Reporting = {readonly agent: Agent; readonly workload: Workload};

/** A listed call, with the instance that has it. */
export type FleetCall = Omit<ListedCall, 'state'> & {readonly agent: Agent; readonly state: ListedState | 'stuck'};

/** The work of one or more instances. A stuck call counts as running. */
export type Load = Readonly<Record<ListedState, number>> & {
	readonly oldestMs: number;
	readonly isStuck: boolean;
	/** The longest current run of failures of any one instance. Always 0 for a person. */
	readonly failuresInARow: number;
};

/** Whether a call that has been silent for so long is stuck. A person may take their time. */
export const isTooLong = (silentMs: number | undefined, agent: Agent, limitMs = defaultStuckAfterMs): boolean =>
	silentMs !== undefined && silentMs >= limitMs && !isPerson(agent);

/** The calls that a host lists. `stuckAfterMs` overrides its own limit for calling one stuck. */
export const callsOf = (host: Reporting, stuckAfterMs = host.workload.stuckAfterMs): FleetCall[] =>
	host.workload.calls.map(call => ({
		...call,
		agent: host.agent,
		state: call.state === 'running' && isTooLong(call.silentMs, host.agent, stuckAfterMs) ? 'stuck' : call.state,
	}));

/** How long its quietest running call has been silent. That call may be missing from the list. */
export function longestSilence({running, longestSilentMs, calls}: Workload): number | undefined {
	const listed = calls.flatMap(({state, silentMs}) => (state === 'running' ? (silentMs ?? []) : []));
	const all = running > 0 && longestSilentMs !== undefined ? [longestSilentMs, ...listed] : listed;
	return all.length > 0 ? Math.max(...all) : undefined;
}

export const isStuck = (host: Reporting, stuckAfterMs = host.workload.stuckAfterMs): boolean =>
	isTooLong(longestSilence(host.workload), host.agent, stuckAfterMs);

export const openCount = ({running, waiting, queued}: Load | Workload): number => running + waiting + queued;

export const unlistedCount = (workload: Workload): number => Math.max(0, openCount(workload) - workload.calls.length);

/** Adds up the open calls of some instances. Undefined if there is no instance. */
export function loadOf(hosts: readonly Reporting[]): Load | undefined {
	if (hosts.length === 0) return undefined;
	const load = {running: 0, waiting: 0, queued: 0, oldestMs: 0, isStuck: false, failuresInARow: 0};
	for (const host of hosts) {
		const {running, waiting, queued, oldestMs = 0, failuresInARow = 0} = host.workload;
		load.running += running;
		load.waiting += waiting;
		load.queued += queued;
		load.oldestMs = Math.max(load.oldestMs, oldestMs);
		load.isStuck ||= isStuck(host);
		if (!isPerson(host.agent)) load.failuresInARow = Math.max(load.failuresInARow, failuresInARow);
	}

	return load;
}
