import type {Agent} from '../../library/protocol/agent.js';
import {matchTarget} from '../bus/targets.js';
import {count} from '../text/words.js';
import {isPerson} from './person.js';
import {errorPercent, type Stats, sumOf} from './stats.js';

export type Requirement = {readonly filter: string; readonly instances: number};

export type Rules = {readonly required: readonly Requirement[]; readonly maxErrorPercent?: number};

/** `message` and `address` hold agents' own text. */
export type Reason = {readonly message: string} & (
	| {readonly type: 'empty'}
	| {readonly type: 'missing'; readonly filter: string; readonly required: number; readonly found: number}
	| {readonly type: 'errors'; readonly address: string; readonly requests: number; readonly errors: number}
);

export type Health = {
	readonly reasons: readonly Reason[];
	/** The addresses that `maxErrorPercent` could not judge, since they report no count of errors. */
	readonly unreported: readonly string[];
};

function shortfalls(agents: readonly Agent[], required: readonly Requirement[]): Reason[] {
	if (agents.length === 0 && required.length === 0) return [{type: 'empty', message: 'No agent answered.'}];
	return required.flatMap(({filter, instances}) => {
		const found = matchTarget(agents, filter).length;
		const message = `"${filter}" needs ${count(instances, 'instance')}, and ${found} answered.`;
		return found < instances ? [{type: 'missing', filter, required: instances, found, message}] : [];
	});
}

/** Judges the agents that answered discovery. `stats` is by instance id. */
export function judge(agents: readonly Agent[], stats: ReadonlyMap<string, Stats>, rules: Rules): Health {
	const {required, maxErrorPercent} = rules;
	const reasons = shortfalls(agents, required);
	const unreported: string[] = [];
	if (maxErrorPercent === undefined) return {reasons, unreported};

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

	return {reasons, unreported};
}
