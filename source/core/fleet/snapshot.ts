// What agents that were just discovered say of themselves, asked once.
import type {NatsConnection} from '@nats-io/transport-node';
import {statusSubjectOf} from '../../library/caller/instance.js';
import type {Agent} from '../../library/protocol/agent.js';
import {decodeHeartbeat} from '../../library/protocol/heartbeat.js';
import {type JsonObject, parseObject} from '../../library/protocol/json.js';
import {serviceSubject} from '../../library/protocol/subjects.js';
import {Inquiry} from './inquiry.js';
import type {Reporting} from './load.js';
import {decodeStats, type Stats} from './stats.js';

/** An instance's reply from its status endpoint (§8), whole, and the fields of it beyond the protocol's own. */
export type Status = {readonly reply: JsonObject; readonly extras: Readonly<JsonObject>};

/** More than this many are asked with one request to the whole fleet. */
export const maxAskedSingly = 100;
const statusRounds = 4;
const triesPerInstance = 4;
/** How deeply an agent's JSON may nest. Far deeper nesting would overflow the stack when it is printed. */
const maxDepth = 32;

const isShallow = (value: unknown, depth = maxDepth): boolean =>
	typeof value !== 'object' || !value || (depth > 0 && Object.values(value).every(each => isShallow(each, depth - 1)));

/** The agents' statistics, by instance ID. An instance that reports nothing is left out. */
export async function statsOf(nc: NatsConnection, agents: readonly Agent[]): Promise<Map<string, Stats>> {
	const ids = new Set(agents.map(({instanceId}) => instanceId));
	const found = new Map<string, Stats>();
	const inquiry = new Inquiry(nc, payload => {
		const reply = decodeStats(payload);
		if (reply && ids.has(reply.instanceId)) found.set(reply.instanceId, reply.stats);
	});
	const subjects =
		ids.size > maxAskedSingly ? [serviceSubject('STATS')] : [...ids].map(id => serviceSubject('STATS', id));
	await inquiry.gather(subjects, () => found.size === ids.size).finally(() => inquiry.close());
	return found;
}

/** The instances that report their open calls, and the addresses that have an instance which does not. */
export function sortByReporting(agents: readonly Agent[], stats: ReadonlyMap<string, Stats>) {
	const hosts: Reporting[] = [];
	const silent = new Set<string>();
	for (const agent of agents) {
		const workload = stats.get(agent.instanceId)?.workload;
		if (workload) hosts.push({agent, workload});
		else silent.add(agent.address);
	}

	return {hosts, silent: [...silent]};
}

/** By instance id. NATS picks who answers on a subject that instances share, so such a one is asked repeatedly. */
export async function statusOf(nc: NatsConnection, agents: readonly Agent[]): Promise<Map<string, Status>> {
	const sharers = new Map<string, Set<string>>();
	for (const agent of agents) {
		const subject = statusSubjectOf(agent);
		if (subject) sharers.set(subject, (sharers.get(subject) ?? new Set()).add(agent.instanceId));
	}

	const ids = new Set(agents.map(({instanceId}) => instanceId));
	const found = new Map<string, Status>();
	const inquiry = new Inquiry(nc, payload => {
		const beat = decodeHeartbeat(payload);
		const reply = beat && ids.has(beat.instanceId) && parseObject(payload);
		if (reply && isShallow(reply)) found.set(beat.instanceId, {reply, extras: beat.extras});
	});
	try {
		for (let round = 0; round < statusRounds; round++) {
			const subjects = [...sharers].flatMap(([subject, group]) => {
				const heard = [...group].filter(id => found.has(id)).length;
				if (round === 0) return subject;
				return heard > 0 && heard < group.size ? Array(group.size * triesPerInstance).fill(subject) : [];
			});
			const expected = inquiry.replies + subjects.length;
			await inquiry.gather(subjects, () => inquiry.replies >= expected);
		}
	} finally {
		inquiry.close();
	}

	return found;
}
