import type {JsMsg} from '@nats-io/jetstream';
import {readMessage} from '../../library/connection/messages.js';
import {decodeError} from '../../library/protocol/chunks.js';
import {formatAddress} from '../../library/protocol/subjects.js';
import {readStored} from './reading.js';
import {decodeNote, decodeStart, type StartRecord} from './records.js';
import type {KeptStream} from './stream.js';

type CallState = 'open' | 'ended' | 'failed' | 'cancelled' | 'unheard';

export type StoredStart = {
	readonly id: string;
	readonly address: string;
	readonly record: StartRecord;
	readonly sequence: number;
	readonly time: Date;
};

type ListedStart = StoredStart & {readonly state: CallState};

/** A replicated consumer must elect a leader, which can take half a second. */
const readsAtOnce = 20;

const idIn = ({subject}: JsMsg): string => subject.split('.').at(-2) ?? '';

/** The start records of the calls whose ID begins with `prefix`, oldest first. */
export async function findStarts(stream: KeptStream, prefix = ''): Promise<StoredStart[]> {
	const found = new Map<string, StoredStart>();
	await readStored(stream, {subject: stream.subject(prefix.length < 32 ? '*' : prefix, 'call')}, message => {
		const id = idIn(message);
		const record = id.startsWith(prefix) && !found.has(id) && decodeStart(id, message.data);
		if (!record) return;
		found.set(id, {id, address: formatAddress(record.agent), record, sequence: message.seq, time: message.time});
	});
	return [...found.values()];
}

/** What a message that was read without its payload says of its call. */
function stateAfter({subject, data, headers}: JsMsg): CallState {
	const message = readMessage({subject, data, headers});
	const error = decodeError(message);
	if (error) return error.code === 409 && /^cancelled(?: by |$)/.test(error.description) ? 'cancelled' : 'failed';
	return message.headers?.['Nats-Msg-Size']?.[0] === '0' ? 'ended' : 'open';
}

/** Whether an error came before a terminator. It is nearly always close by, so the search widens backwards from there. */
async function endingOf(stream: KeptStream, {id, sequence}: StoredStart, terminator: number): Promise<CallState> {
	for (let reach = 16; ; reach *= 64) {
		const from = Math.max(sequence, terminator - reach);
		const states = new Set<CallState>();
		await readStored(stream, {subject: stream.subject(id, 'reply'), from, isHeadersOnly: true}, message => {
			if (message.seq < terminator) states.add(stateAfter(message));
		});
		if (states.size > 0 || from === sequence) {
			return [...states].find(state => state === 'failed' || state === 'cancelled') ?? 'ended';
		}
	}
}

/** The latest `most` calls and every open one, oldest first, and how many that leaves out. */
export async function listCalls(stream: KeptStream, most: number): Promise<{calls: ListedStart[]; leftOut: number}> {
	await stream.info();
	const starts = await findStarts(stream);
	const latest = new Map<string, {state: CallState; sequence: number}>();
	await readStored(stream, {subject: stream.subject('*', 'note'), from: 'last'}, message => {
		if (decodeNote(message.data)?.type === 'unheard') latest.set(idIn(message), {state: 'unheard', sequence: 0});
	});
	await readStored(stream, {subject: stream.subject('*', 'reply'), from: 'last', isHeadersOnly: true}, message => {
		latest.set(idIn(message), {state: stateAfter(message), sequence: message.seq});
	});

	async function describe(start: StoredStart): Promise<ListedStart> {
		const last = latest.get(start.id);
		const state = last?.state === 'ended' ? await endingOf(stream, start, last.sequence) : (last?.state ?? 'open');
		return {...start, state};
	}

	const due = starts.filter(
		({id}, index) => index >= starts.length - most || (latest.get(id)?.state ?? 'open') === 'open',
	);
	const calls: ListedStart[] = [];
	while (due.length > 0) calls.push(...(await Promise.all(due.splice(0, readsAtOnce).map(describe))));
	return {calls, leftOut: starts.length - calls.length};
}
