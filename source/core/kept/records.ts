import {createHash} from 'node:crypto';
import * as v from 'valibot';
import type {Message} from '../../library/connection/messages.js';
import {sha256} from '../../library/identity/reply-digest.js';
import {decodeChunk} from '../../library/protocol/chunks.js';
import {newCallId} from '../../library/protocol/extensions.js';
import {parseObject} from '../../library/protocol/json.js';

const text = v.string();

const start = v.object({
	/** The first 200 characters of the prompt, with any seed masked. */
	gist: text,
	/** The whole prompt, which only a private stream holds. */
	prompt: v.optional(text),
	/** The name of its conversation, if it was signed. Otherwise that name is a secret. */
	conversation: v.optional(text),
	agent: v.object({
		agent: text,
		owner: text,
		name: text,
		subject: text,
		extensions: v.array(text),
		attachmentsOk: v.boolean(),
	}),
	request: v.object({digest: text, callId: v.optional(text), from: v.optional(text)}),
	/** The run of the server that stored it, from `epochOf`. An agent that promises a checkpoint needs none. */
	epoch: v.optional(text),
});

const note = v.variant('type', [
	v.object({type: v.literal('answer'), subject: text, hash: text}),
	/** Someone saw the reply whole, and this is its `Tally`. */
	v.object({type: v.literal('whole'), tally: text}),
	/** Someone heard the agent send more than the stream holds. */
	v.object({type: v.literal('short')}),
	/** No agent took the prompt. */
	v.object({type: v.literal('unheard')}),
]);

/** Stored before a call's request is sent. */
export type StartRecord = v.InferOutput<typeof start>;
export type Note = v.InferOutput<typeof note>;

function decode<Schema extends v.GenericSchema>(schema: Schema, data: Uint8Array): v.InferOutput<Schema> | undefined {
	const value = parseObject(data);
	const result = v.safeParse(schema, value);
	return value?.v === 1 && result.success ? result.output : undefined;
}

export const decodeNote = (data: Uint8Array): Note | undefined => decode(note, data);
export const encodeNote = (value: Note): string => JSON.stringify({v: 1, ...value});

/** Others can write under a call's subjects, so its ID is the hash of its start record, which nobody can then replace. */
const idOf = (record: string | Uint8Array): string => sha256(record).slice(0, 32);

export function encodeStart(value: StartRecord): {id: string; record: string} {
	const record = JSON.stringify({v: 1, ...value, nonce: newCallId()});
	return {id: idOf(record), record};
}

export const decodeStart = (id: string, data: Uint8Array): StartRecord | undefined =>
	idOf(data) === id ? decode(start, data) : undefined;

export type KeptCall = {
	readonly id: string;
	/** The place of its start record in the stream. */
	readonly sequence: number;
	readonly epoch?: string;
	/** For a call that we send: the server that leads the stream. */
	readonly leader?: string;
	/** For a call that is taken up: when its start was stored, by the server's clock. */
	readonly storedAt?: number;
	/** The `Tally` of each earlier reader who found the reply whole. */
	readonly witnessed?: readonly string[];
	/** Whether an earlier reader found it short. */
	readonly isShort?: boolean;
	/** Whether its stream is on a private server, where it has no other reader and is never far behind. */
	readonly isPrivate?: boolean;
	/** Whether its agent is known to have ended, so that the stream holds all that will ever come. */
	readonly isAgentGone?: boolean;
	/** Whether to wait without limit for the connection, and for a consumer. */
	readonly isPatient?: boolean;
};

const isJetStreamHeader = (name: string): boolean => /^Nats-(?!Service-Error)/i.test(name);

/** A summary of a run of messages. Its `value` tells whether two readers saw the same. */
export class Tally {
	count = 0;
	hasOutput = false;
	hasJetStreamHeaders = false;
	readonly #hash = createHash('sha256');

	get value(): string {
		return `${this.count}:${this.#hash.copy().digest('hex')}`;
	}

	/** The value once the terminator, which is empty, has been added. */
	get valueWithTerminator(): string {
		return this.value.replace(/^\d+/, String(this.count + 1));
	}

	add(message: Message): void {
		this.count++;
		this.#hash.update(message.data);
		this.hasOutput ||= decodeChunk(message).type === 'response';
		if (message.headers) this.hasJetStreamHeaders ||= Object.keys(message.headers).some(isJetStreamHeader);
	}
}
