// A cancel by the IDs that a host lists. Unlike a caller's own cancel, it needs no subject from the call's reply.
import {parseObject, toBytes} from './json.js';
import {isPublishable, isToken} from './subjects.js';
import {isListedId} from './workload.js';

/** How long a host waits for the calls to end before it replies. */
export const cancelWaitMs = 10_000;

/** The IDs of the calls to cancel, or every call that the instance has. */
export type CancelOrder = readonly string[] | 'all';

/** By ID. One that the host does not have is in none of the lists. */
export type CancelResult = {
	readonly ended: readonly string[];
	/** The calls that were told to stop, and were still running when the host replied. */
	readonly stopping: readonly string[];
	/** The calls that the signer may not cancel. */
	readonly refused: readonly string[];
};

/** Nothing for an agent that keeps to other subjects. A signature covers it, so an order works on one instance alone. */
export function cancelSubjectOf(promptSubject: string, instanceId: string): string | undefined {
	const address = /^agents\.prompt((?:\.[^.]+){3})$/.exec(promptSubject)?.[1];
	const subject = `agents.cancel${address}.${instanceId}`;
	return address && isToken(instanceId) && isPublishable(subject) ? subject : undefined;
}

export const encodeCancelOrder = (order: CancelOrder): Uint8Array =>
	toBytes(JSON.stringify({type: 'cancel', ...(order === 'all' ? {all: true} : {ids: order})}));

export function decodeCancelOrder(payload: Uint8Array): CancelOrder | undefined {
	const {type, all, ids} = parseObject(payload) ?? {};
	if (type !== 'cancel') return undefined;
	if (ids === undefined) return all === true ? 'all' : undefined;
	return Array.isArray(ids) && ids.every(isListedId) ? ids : undefined;
}

export function decodeCancelResult(payload: Uint8Array): CancelResult | undefined {
	const reply = parseObject(payload);
	const [ended, stopping, refused] = [reply?.ended, reply?.stopping, reply?.refused].map(ids =>
		Array.isArray(ids) ? ids.filter(isListedId) : undefined,
	);
	return ended && stopping && refused && {ended, stopping, refused};
}
