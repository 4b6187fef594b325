// Tracing as Synadia's agent fabric does it: each prompt is a thread, and its envelope names that and the first thread.
import {AsyncLocalStorage} from 'node:async_hooks';
import {sha256} from '../identity/reply-digest.js';
import {maxSenderHeaderBytes} from '../identity/sender-header.js';
import {type Envelope, encodeEnvelope} from '../protocol/envelope.js';
import {newCallId} from '../protocol/extensions.js';

/** One prompt, and the prompt that began all the calls that led to it. */
export type Thread = {readonly threadId: string; readonly rootId: string};

/** A thread, and the one that its caller was serving. */
export type Edge = Thread & {readonly parentId: string | null};

/**
 * Whether a call is traced. By default it is if the prompt that it serves was. `true` begins a trace if there is none,
 * and a thread stands for the prompt that it serves.
 */
export type Trace = boolean | Thread | undefined;

export const isThreadId = (value: unknown): value is string => typeof value === 'string' && /^[\da-f]{32}$/.test(value);

export const toThread = (threadId: unknown, rootId: unknown): Thread | undefined =>
	isThreadId(threadId) && isThreadId(rootId) ? {threadId, rootId} : undefined;

/** A request's thread, if it is traced. */
export const threadOf = ({extras}: Envelope): Thread | undefined => toThread(extras.thread_id, extras.root_id);

export const fieldsOf = ({threadId, rootId}: Thread) => ({thread_id: threadId, root_id: rootId});

const served = new AsyncLocalStorage<Thread | undefined>();

/** Runs a request's handler, so that the calls that it makes belong to the request's thread. */
export const serving = <T>(envelope: Envelope, handle: () => T): T => served.run(threadOf(envelope), handle);

/** The thread's ID follows from the call's, so that a request which is sent again has the same bytes. */
export function newEdge(parent: Thread | undefined, callId = newCallId()): Edge {
	const threadId = sha256(`thread ${callId}`).slice(0, 32);
	return {threadId, rootId: parent?.rootId ?? threadId, parentId: parent?.threadId ?? null};
}

/** A request's payload, and its edge if it is traced. It is not if it has a thread already, or no room for one. */
export function encodeTraced(
	envelope: Partial<Envelope> & {prompt: string},
	{trace, callId, limit}: {trace: Trace; callId?: string; limit: number},
): {payload: Uint8Array; edge?: Edge} {
	const parent = typeof trace === 'object' ? trace : served.getStore();
	if ((trace ?? parent) && envelope.extras?.thread_id === undefined) {
		const edge = newEdge(parent, callId);
		const payload = encodeEnvelope({...envelope, extras: {...envelope.extras, ...fieldsOf(edge)}});
		if (payload.length + maxSenderHeaderBytes <= limit) return {payload, edge};
	}

	return {payload: encodeEnvelope(envelope)};
}
