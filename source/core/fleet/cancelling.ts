import type {NatsConnection} from '@nats-io/transport-node';
import {sendCancelOrder} from '../../library/caller/cancel.js';
import type {Agent} from '../../library/protocol/agent.js';
import type {CancelOrder} from '../../library/protocol/cancel-order.js';
import {Failure, type FailureKind} from '../../library/protocol/failure.js';
import {safeLine} from '../text/safe.js';

/** What became of a cancel. `id` is missing if an order for all of an instance's calls failed as a whole. */
export type Cancellation = {
	readonly id?: string;
	/** The address of the host that has the prompt. Missing if no host lists the ID. */
	readonly address?: string;
	/** Why the prompt may still be running. Missing only if the host confirmed its end. */
	readonly failure?: Failure;
};

const problems = {
	refused: ['agent', "The host refused. It obeys only the prompt's sender, its own key and those in its --operator."],
	stopping: ['incomplete', 'The host told it to stop, and it has not ended yet.'],
	unknown: ['unreachable', 'The host no longer has it, so it has ended by itself.'],
} satisfies Record<string, [FailureKind, string]>;

/** Sends one order to one instance. An expected failure is a result here, so that other instances are still asked. */
export async function cancelAt(nc: NatsConnection, agent: Agent, order: CancelOrder): Promise<Cancellation[]> {
	const {address} = agent;
	try {
		const result = await sendCancelOrder(nc, agent, order);
		const [ended, stopping, refused] = [new Set(result.ended), new Set(result.stopping), new Set(result.refused)];
		const ids = order === 'all' ? [...new Set([...ended, ...stopping, ...refused])] : order;
		return ids.map(id => {
			if (ended.has(id)) return {id, address};
			const [kind, message] = problems[refused.has(id) ? 'refused' : stopping.has(id) ? 'stopping' : 'unknown'];
			return {id, address, failure: new Failure(kind, message)};
		});
	} catch (failure) {
		if (!(failure instanceof Failure)) throw failure;
		return order === 'all' ? [{address, failure}] : order.map(id => ({id, address, failure}));
	}
}

const maxNamedIds = 3;

/** One safe line for each cause and address, so that forty refusals do not fill the screen. */
export function failureLines(all: readonly Cancellation[]): string[] {
	const groups = new Map<string, string[]>();
	for (const {id, address, failure} of all) {
		if (!failure) continue;
		const tail = `${address === undefined ? '' : ` at ${safeLine(address)}`}. ${safeLine(failure.message, 1000)}`;
		const ids = groups.get(tail) ?? [];
		groups.set(tail, ids);
		if (id) ids.push(id);
	}

	return [...groups].map(([tail, ids]) => {
		const which = ids.length > maxNamedIds ? `${ids.length} prompts` : ids.join(', ') || 'the prompts';
		return `Could not cancel ${which}${tail}`;
	});
}
