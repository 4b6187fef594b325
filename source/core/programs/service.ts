import type {Connection} from '../../library/connection/connect.js';
import {AgentService} from '../../library/host/agent-service.js';
import type {RequestContext} from '../../library/host/interceptors.js';
import type {ResponseStream} from '../../library/host/response-stream.js';
import {Deadline} from '../../library/protocol/deadline.js';
import type {Attachment, Envelope} from '../../library/protocol/envelope.js';
import {CancelledError} from '../../library/protocol/extensions.js';
import {Failure, messageOf, publicFailure, RequestRejectedError} from '../../library/protocol/failure.js';
import type {Workload} from '../../library/protocol/workload.js';
import {ageText} from '../fleet/wording.js';
import type {HostSettings} from '../inbox/host-settings.js';
import {identityOptions, machineName, ownerOf} from '../inbox/registration.js';
import {duration} from '../text/time.js';
import type {TrustedKeys} from '../trust/trusted-keys.js';
import {hasLeft} from './caller.js';
import {type Log, rationed} from './log.js';

const maxAttachments = 256;

const idsText = (ids: readonly string[]): string => (ids.length > 5 ? `${ids.length} prompts` : ids.join(', '));

export type ServeSettings = HostSettings & {
	readonly agent: string;
	/** Set for an agent that has sessions, which the protocol wants named (§3.2). */
	readonly session?: string;
	readonly trusted: TrustedKeys;
	readonly concurrency: number;
	readonly timeLimitMs?: number;
	readonly stuckAfterMs?: number;
	readonly maxKeptReplyBytes?: number;
};

export type Listeners = {
	readonly log: Log;
	/** The server has taken the agent off the bus. */
	onLost(error: unknown): void;
	/** Hears of a prompt just before it is answered. `answered` settles once it has been. */
	onPrompt?(prompt: Prompt, answered: Promise<void>): void;
};

export type Served = {
	readonly address: string;
	/** The public key that signs its replies, if one does. */
	readonly signingKey?: string;
	workload(): Workload;
	/** Each caller gets an error. Resolves once every program has ended. */
	stop(): Promise<void>;
};

/** A prompt that was admitted and has had its turn in the queue. */
export type Prompt = {
	readonly text: string;
	readonly attachments: readonly Attachment[];
	readonly envelope: Envelope;
	/** What the host tells a coding agent beside the sender's words. */
	readonly aside?: string;
	/** Who sent it. Missing unless the signature was verified. */
	readonly sender?: {readonly key: string; readonly name?: string};
	readonly stream: ResponseStream;
	/** Aborted by a cancel, the time limit or a stop, with the error for the caller. */
	readonly signal: AbortSignal;
};

/** What does the work behind `serve`: a plain program, a coding agent, or a desk. */
export type Responder = {
	/** What callers see, unless the operator gives a description. */
	readonly description: string;
	/** What the log says of a prompt that went well. */
	readonly success: string;
	/** False if prompts have nothing to do with each other. */
	readonly hasConversations?: boolean;
	heartbeatExtras?(): Record<string, unknown>;
	/** May refuse a request before its ack, in place of calling `next`. */
	admit?(context: RequestContext, next: () => Promise<void>): Promise<void>;
	/** Settles only once the work has stopped. */
	answer(prompt: Prompt): Promise<void>;
	/** Answers a request of the extension `controls`, if it has that. */
	control?(stream: ResponseStream): Promise<void>;
	/** Ends whatever it keeps running between prompts. */
	stop(): Promise<void>;
};

const maxStuckCheckMs = 5000;
const minStuckCheckMs = 250;

/** Logs each prompt once when it gets stuck. Returns the way to stop. */
function logStuck(service: {readonly workload: Workload}, describe: (key?: string) => string, log: Log): () => void {
	const {stuckAfterMs = 0} = service.workload;
	let told = new Set<string>();
	const look = (): void => {
		const {calls, queued} = service.workload;
		const stuck = calls.filter(({state, silentMs = 0}) => state === 'running' && silentMs >= stuckAfterMs);
		for (const {id, from, silentMs} of stuck.filter(call => !told.has(call.id))) {
			log(
				`${describe(from)}: ${id} is stuck, silent for ${ageText(silentMs)}, with ${queued} queued. To stop it: agent-console cancel ${id}`,
			);
		}

		told = new Set(stuck.map(({id}) => id));
	};

	const timer = setInterval(look, Math.max(minStuckCheckMs, Math.min(maxStuckCheckMs, stuckAfterMs / 4))).unref();
	return () => clearInterval(timer);
}

/** Puts a responder on the bus, with the admission, queue, limits and log of `serve`. */
export class ResponderService {
	readonly #open = new Set<Promise<void>>();
	readonly #logRefusal: Log;
	#service?: AgentService;
	#stopLoggingStuck?: () => void;

	constructor(
		private readonly settings: ServeSettings,
		private readonly responder: Responder,
		private readonly listeners: Listeners,
	) {
		this.#logRefusal = rationed(listeners.log);
	}

	async start(nc: Connection): Promise<Served> {
		const {settings} = this;
		const {log, onLost} = this.listeners;
		const {agent, name = machineName(), trusted} = settings;
		const identity = await identityOptions(nc, settings, key =>
			this.#logRefusal(`${trusted.describe(key)}: refused, not in --allow`),
		);
		const service: AgentService = new AgentService({
			...identity,
			agent,
			owner: ownerOf(nc, settings, agent),
			name,
			session: settings.session,
			// The command line stays private, since it may hold a secret.
			description: settings.description ?? this.responder.description,
			conversations: this.responder.hasConversations ?? true,
			heartbeatExtras: this.responder.heartbeatExtras?.bind(this.responder),
			onControls: this.responder.control && ((_, stream) => this.responder.control?.(stream)),
			maxConcurrentPrompts: settings.concurrency,
			maxKeptReplyBytes: settings.maxKeptReplyBytes,
			stuckAfterMs: settings.stuckAfterMs && Math.ceil(settings.stuckAfterMs),
			onCancel: ({by, cancelled, refused}) => {
				const who = this.#describe(by);
				if (cancelled.length > 0) log(`${who}: cancels ${idsText(cancelled)}`);
				if (refused.length > 0) this.#logRefusal(`${who}: may not cancel ${idsText(refused)}, not in --operator`);
			},
			interceptors: [(context, next) => this.#logged(context, () => this.responder.admit?.(context, next) ?? next())],
			onRefused: ({code, message, cause}) => {
				// The refusal of a key that is not allowed has been logged already.
				if (code === 403) return;
				this.#logRefusal(`Refused a request with error ${code}: ${message}${cause ? `, because ${cause}` : ''}`);
			},
			onError: error => (service.isStopped && error instanceof Failure ? onLost(error) : log(messageOf(error))),
		});
		this.#service = service;
		await service.onPrompt((envelope, stream) => this.#answer(envelope, stream)).start();
		this.#stopLoggingStuck = logStuck(service, this.#describe, log);
		const workload = (): Workload => service.workload;
		return {address: service.address, signingKey: identity.signingKey?.user, workload, stop: () => this.stop()};
	}

	/** Sends a heartbeat now, for when its extras have changed. */
	beat(): void {
		this.#service?.beat();
	}

	async stop(): Promise<void> {
		this.#stopLoggingStuck?.();
		await this.#service?.stop();
		await Promise.all(this.#open);
		await this.responder.stop();
	}

	readonly #describe = (key?: string): string =>
		key === undefined ? 'unverified sender' : this.settings.trusted.describe(key);

	async #logged({id, sender}: RequestContext, next: () => Promise<void>): Promise<void> {
		const startedAt = performance.now();
		const report = (ending: string, log = this.listeners.log): void => {
			const who = this.#describe(sender.trust === 'verified' ? sender.id.user : undefined);
			log(`${who}: ${ending}, after ${duration(performance.now() - startedAt)} (${id})`);
			this.#open.delete(done);
		};

		const outcome = next();
		const done: Promise<void> = outcome.then(
			() => report(this.responder.success),
			error => {
				if (!(error instanceof RequestRejectedError)) return report('failed');
				const isRefusal = error.code < 500 && !(error instanceof CancelledError);
				report(error.message, isRefusal ? this.#logRefusal : undefined);
			},
		);
		this.#open.add(done);
		await done;
		return outcome;
	}

	#nameOf(key: string): string | undefined {
		try {
			return this.settings.trusted.load().nameOf(key);
		} catch (error) {
			this.listeners.log(messageOf(error));
			return undefined;
		}
	}

	async #answer(envelope: Envelope, stream: ResponseStream): Promise<void> {
		const {prompt: text, attachments} = envelope;
		if (attachments.length > maxAttachments) {
			throw new RequestRejectedError(400, `over ${maxAttachments} attachments: send an archive`);
		}

		if (stream.wasQueued && (await hasLeft(stream))) {
			// Not 500, since this says nothing of whether the program works.
			throw new RequestRejectedError(409, 'dropped from the queue, as its caller had left');
		}

		stream.signal.throwIfAborted();
		const stop = new AbortController();
		stream.signal.addEventListener('abort', () => stop.abort(stream.signal.reason));
		// The library's own limit would start the next prompt while this program was still ending.
		const expire = (ms: number): void =>
			stop.abort(publicFailure('time limit', `the program reached its time limit of ${ms / 1000} s`));
		const {timeLimitMs = Number.POSITIVE_INFINITY} = this.settings;
		const deadline = new Deadline(timeLimitMs, () => expire(timeLimitMs));
		const key = stream.sender.trust === 'verified' ? stream.sender.id.user : undefined;
		const sender = key === undefined ? undefined : {key, name: this.#nameOf(key)};
		this.listeners.log(`${this.#describe(key)}: started (${stream.id})`);
		try {
			const prompt = {text, attachments, envelope, sender, stream, signal: stop.signal};
			const answered = Promise.resolve().then(() => this.responder.answer(prompt));
			this.listeners.onPrompt?.(prompt, answered);
			await answered;
		} finally {
			deadline.stop();
		}
	}
}
