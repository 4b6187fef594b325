import type {NatsConnection} from '@nats-io/transport-node';
import type {Message} from '../connection/messages.js';
import type {Identity} from '../identity/agent-id.js';
import {gateOptionNames, type SenderGateOptions} from '../identity/gate.js';
import {isUserKey, type Signer} from '../identity/keys.js';
import type {Metadata} from '../protocol/agent.js';
import {maxHeartbeatSeconds, maxTimerMs} from '../protocol/durations.js';
import type {Envelope} from '../protocol/envelope.js';
import {checkFunctions, checkOptionNames, Failure, type RequestRejectedError} from '../protocol/failure.js';
import {isToken} from '../protocol/subjects.js';
import type {Interceptor} from './interceptors.js';
import type {FinishedReply, RequestId} from './reply-record.js';
import type {ResponseStream} from './response-stream.js';

type Reply = string | Uint8Array | undefined;

export type ExtraEndpoint = {
	readonly name: string;
	/** The endpoint's whole subject, to which no prefix is added. */
	readonly subject: string;
	/** What it returns is the one reply. A `RequestRejectedError` gives its code, and any other throw 500. */
	readonly handler: (request: Message) => Reply | Promise<Reply>;
	/** The queue group, which is `q` by default, as in any NATS micro service. */
	readonly queue?: string;
	/** How many requests may run at once. By default they run in turn, as in the official Python SDK. */
	readonly maxConcurrent?: number;
	readonly metadata?: Metadata;
};

export type AgentServiceOptions = Omit<SenderGateOptions, 'onError'> & {
	readonly nc: NatsConnection;
	readonly agent: string;
	readonly owner: string;
	readonly name: string;
	/** An abbreviation of `agent` for subjects, such as `cc`. */
	readonly subjectToken?: string;
	/** The session's name, for an agent that has sessions. */
	readonly session?: string;
	readonly description?: string;
	/** The agent's own semantic version. */
	readonly version?: string;
	/** More service metadata. It cannot override the keys that the protocol and the identity set. */
	readonly extraMetadata?: Metadata;
	/** Registers this identity and signs heartbeats with it. It must be the connection's own. `{}` only names the key. */
	readonly identity?: Identity | {readonly signer?: undefined};
	/** How long `sender.resolve()` relies on one discovery. 10 s by default. */
	readonly resolveTtlMs?: number;
	/** Signs receipts. The identity's own key by default. */
	readonly signingKey?: Signer;
	/** A stored reply to this very request, if there is one, so that a repeat is not run again after a restart. */
	readonly recallReply?: (id: RequestId) => FinishedReply | undefined;
	/** How much of its latest replies it keeps in memory, for requests that are sent again. 16 MB by default. */
	readonly maxKeptReplyBytes?: number;
	/** Whether prompts may carry attachments. True by default. */
	readonly attachmentsOk?: boolean;
	/** Advertises the extension `conversation`, sets `stream.conversation`, and runs one prompt of each at a time. */
	readonly conversations?: boolean;
	/**
	 * Advertises the extension `controls`, and sets `stream.controls`. It answers each request that has `controls.request`.
	 * Those pass the sender's checks as prompts do, but no interceptor, and are neither queued with prompts nor counted.
	 */
	readonly onControls?: (envelope: Envelope, stream: ResponseStream) => unknown;
	/** The largest request in bytes. By default, and at most, the server's limit. */
	readonly maxPayload?: number;
	/** A whole number, since some callers drop beats with a fraction. 30 by default. */
	readonly heartbeatSeconds?: number;
	/** Read for each heartbeat and status reply. */
	readonly heartbeatExtras?: () => Readonly<Record<string, unknown>>;
	/** These wrap the handler of each prompt. The first in the list is the outermost. */
	readonly interceptors?: readonly Interceptor[];
	readonly extraEndpoints?: readonly ExtraEndpoint[];
	/** How many prompts may run at once. The default is 1. */
	readonly maxConcurrentPrompts?: number;
	/** How many prompts may wait for a slot before the rest get 429. 100 by default. */
	readonly maxQueuedPrompts?: number;
	/** Aborts a handler that runs longer. */
	readonly promptTimeoutMs?: number;
	/** How often a waiting caller gets another ack. 10 s by default. */
	readonly keepAliveMs?: number;
	/** How long a running prompt may send nothing but keep-alives before it counts as stuck. 10 minutes by default. */
	readonly stuckAfterMs?: number;
	/** The public keys that may cancel any prompt, or a test for them. A prompt's own sender and the host's key always may. */
	readonly operators?: readonly string[] | ((key: string) => boolean);
	/** The name to give a caller whose prompt this key has cancelled. */
	readonly nameOfKey?: (key: string) => string | undefined;
	/** Hears who has sent a cancel by ID, which prompts it stops, and which it may not. */
	readonly onCancel?: (order: {by: string; cancelled: readonly string[]; refused: readonly string[]}) => void;
	/** Hears of each request that is refused before any interceptor sees it. `cause` may say more than its caller is told. */
	readonly onRefused?: (refusal: RequestRejectedError) => void;
	/** Hears the exceptions that callers see only as 500. `console.error` by default. */
	readonly onError?: (error: unknown) => void;
};

const optionNames = [
	'nc',
	'agent',
	'owner',
	'name',
	'subjectToken',
	'session',
	'description',
	'version',
	'extraMetadata',
	'identity',
	'resolveTtlMs',
	'signingKey',
	'recallReply',
	'maxKeptReplyBytes',
	'attachmentsOk',
	'conversations',
	'onControls',
	'maxPayload',
	'heartbeatSeconds',
	'heartbeatExtras',
	'interceptors',
	'extraEndpoints',
	'maxConcurrentPrompts',
	'maxQueuedPrompts',
	'promptTimeoutMs',
	'keepAliveMs',
	'stuckAfterMs',
	'operators',
	'nameOfKey',
	'onCancel',
	'onRefused',
	...gateOptionNames,
] satisfies (keyof AgentServiceOptions)[];

/** The name of an endpoint's twin, which takes the requests that come with an account token. */
export const byAccount = (name: string): string => `${name}_by_account`;

function demand(isMet: boolean, message: string): void {
	if (!isMet) throw new Failure('invalid', message);
}

function checkMetadata(label: string, metadata: Metadata = {}): void {
	for (const [key, value] of Object.entries(metadata)) {
		demand(typeof value === 'string', `${label}.${key} must be a string.`);
	}
}

function checkCount(label: string, value: number | undefined, least: number, most = Number.POSITIVE_INFINITY): void {
	const isValid = value === undefined || (Math.floor(value) === value && value >= least && value <= most);
	demand(isValid, `${label} must be a whole number from ${least}${Number.isFinite(most) ? ` to ${most}` : ' up'}.`);
}

function checkEndpoints(endpoints: readonly ExtraEndpoint[]): void {
	const names = new Set(['prompt', 'status'].flatMap(name => [name, byAccount(name)]));
	for (const {name, subject, handler, queue, maxConcurrent, metadata} of endpoints) {
		demand(typeof name === 'string' && /^[\w-]+$/.test(name), 'An endpoint name has only letters, digits, - and _.');
		demand(!names.has(name), `The endpoint name ${name} is taken. Choose another.`);
		names.add(name);
		const isSubject = typeof subject === 'string' && /^(?:[^\s.>]+\.)*(?:[^\s.>]+|>)$/.test(subject);
		demand(isSubject, `The endpoint ${name} needs a subject without spaces or empty tokens.`);
		demand(typeof handler === 'function', `The endpoint ${name} needs a handler function.`);
		demand(queue === undefined || /^\S+$/.test(queue), `The endpoint ${name} needs a queue without spaces.`);
		checkCount(`${name}.maxConcurrent`, maxConcurrent, 1);
		checkMetadata(`${name}.metadata`, metadata);
	}
}

export function checkOptions(options: AgentServiceOptions): void {
	checkOptionNames('AgentService', options, optionNames);
	const {agent, owner, name, subjectToken = agent, version = '0.0.0', minSenderTrust = 'any'} = options;
	for (const [label, token] of Object.entries({agent, owner, name, subjectToken})) {
		const isValid = typeof token === 'string' && isToken(token) && !token.includes('/');
		demand(isValid, `The ${label} must be one subject token. Use letters, digits, - and _.`);
	}

	demand(/^\d+\.\d+\.\d+(?:[-+][\w.+-]+)?$/.test(version), 'version must be a semantic version, such as 1.0.0.');
	demand(['any', 'signed'].includes(minSenderTrust), 'minSenderTrust must be any or signed.');
	demand(!('sign' in (options.identity ?? {})), 'identity must be {signer}, not the signer itself.');
	checkMetadata('extraMetadata', options.extraMetadata);
	checkCount('heartbeatSeconds', options.heartbeatSeconds, 1, maxHeartbeatSeconds);
	checkCount('accountTokenPosition', options.accountTokenPosition, 1, 6);
	checkCount('resolveTtlMs', options.resolveTtlMs, 0);
	checkCount('maxKeptReplyBytes', options.maxKeptReplyBytes, 0);
	checkCount('maxPayload', options.maxPayload, 1);
	checkCount('maxConcurrentPrompts', options.maxConcurrentPrompts, 1);
	checkCount('maxQueuedPrompts', options.maxQueuedPrompts, 0);
	checkCount('promptTimeoutMs', options.promptTimeoutMs, 1, maxTimerMs);
	checkCount('keepAliveMs', options.keepAliveMs, 1, maxTimerMs);
	checkCount('stuckAfterMs', options.stuckAfterMs, 1, maxTimerMs);
	const {
		operators = [],
		interceptors = [],
		recallReply,
		heartbeatExtras,
		nameOfKey,
		onControls,
		onCancel,
		onRefused,
		onError,
	} = options;
	checkFunctions({recallReply, heartbeatExtras, nameOfKey, onControls, onCancel, onRefused, onError});
	const areFunctions = Array.isArray(interceptors) && interceptors.every(each => typeof each === 'function');
	demand(areFunctions, 'interceptors must be a list of functions, each like: async (context, next) => next()');
	const areKeys = Array.isArray(operators) && operators.every(isUserKey);
	demand(areKeys || typeof operators === 'function', 'operators must be a list of public user keys, or a function.');
	checkEndpoints(options.extraEndpoints ?? []);
}
