import {setImmediate, setTimeout} from 'node:timers/promises';
import {type Service, Svcm} from '@nats-io/services';
import {maxPayloadOf} from '../connection/delivery.js';
import {denial, disconnected, type Message, readMessage} from '../connection/messages.js';
import {signingOf} from '../connection/signing.js';
import {ConnectionState} from '../connection/state.js';
import type {BoundIdentity} from '../identity/agent-id.js';
import {setListening} from '../nats-internals/pausing.js';
import type {Metadata} from '../protocol/agent.js';
import {Failure, RequestRejectedError} from '../protocol/failure.js';
import {defaultHeartbeatSeconds} from '../protocol/heartbeat.js';
import {formatAddress, isPublishable, serviceName} from '../protocol/subjects.js';
import {Heartbeats} from './heartbeats.js';
import {type AgentServiceOptions, checkOptions, type ExtraEndpoint} from './options.js';
import {type PromptHandler, PromptRunner, toRejection} from './prompt-runner.js';
import {promptMetadata, serviceMetadata, subjectOf} from './registration.js';
import {publishError} from './reply.js';
import {Stats} from './stats.js';

/** How long `stop()` waits for a server that may be gone. */
const stopMs = 700;

type Route = {name: string; subject: string; queue?: string; metadata?: Metadata};

/** Hosts one instance of an agent on a NATS connection, which stays the caller's to close. */
export class AgentService {
	/** `agent/owner/name`. */
	readonly address: string;
	readonly #options: AgentServiceOptions;
	readonly #stats = new Stats();
	readonly #prompts: PromptRunner;
	#handler?: PromptHandler;
	#service?: Service;
	#heartbeats?: Heartbeats;
	#isStarted = false;
	#pausedAtOutage?: number;
	#stopping?: Promise<void>;

	constructor(options: AgentServiceOptions) {
		checkOptions(options);
		this.address = formatAddress(options);
		this.#options = options;
		this.#prompts = new PromptRunner(options, this.#stats, this.#report);
	}

	/** Known once started. */
	get instanceId(): string | undefined {
		return this.#service?.info().id;
	}

	/** True after `stop()`, and once the server has taken the endpoints away, which `onError` hears of. */
	get isStopped(): boolean {
		return this.#stopping !== undefined;
	}

	onPrompt(handler: PromptHandler): this {
		this.#handler = handler;
		return this;
	}

	/** Resolves once the server has the endpoints. */
	async start(): Promise<void> {
		if (!this.#handler) throw new Failure('invalid', 'Call onPrompt() before start().');
		if (this.#isStarted) throw new Failure('invalid', 'A service starts once. Make a new one to start again.');
		this.#isStarted = true;
		const state = ConnectionState.of(this.#options.nc);
		const denials: Failure[] = [];
		let unwatch: (() => void) | undefined;
		try {
			if (!state.canSend) throw disconnected();
			const identity = await this.#bindIdentity();
			unwatch = state.on(event => {
				if (event.type === 'denied' && this.#needs(event)) denials.push(denial(event.operation, event.subject));
			});
			await this.#register(identity);
			this.beat();
			if (!(await state.confirm())) throw disconnected();
			// nats.js relays a denial a little after the ping that followed it.
			await setImmediate();
			if (denials[0]) throw denials[0];
			if (this.#stopping) throw new Failure('invalid', 'The service was stopped before it had started.');
		} catch (error) {
			this.#stopping = undefined;
			await this.stop();
			throw error;
		} finally {
			unwatch?.();
		}

		void this.#service?.stopped.then(error => this.#onStopped(error));
	}

	/** Sends a heartbeat now, for when its extras have changed. */
	beat(): void {
		if (!this.#stopping) this.#heartbeats?.beat();
	}

	/** Leaves new prompts to the other instances at this address, or takes them again. A reconnect ends the pause. */
	setPaused(isPaused: boolean): void {
		const {nc} = this.#options;
		const {outages, canSend} = ConnectionState.of(nc);
		if (!this.#service || this.#stopping || !canSend || isPaused === (this.#pausedAtOutage === outages)) return;
		this.#pausedAtOutage = isPaused ? outages : undefined;
		setListening(nc, this.#service, 'prompt', !isPaused);
	}

	/** Aborts what is running or queued. Each caller gets an error, then the terminator. */
	stop(): Promise<void> {
		this.#stopping ??= this.#shutDown();
		return this.#stopping;
	}

	readonly #report = (error: unknown): void => {
		try {
			(this.#options.onError ?? console.error)(error);
		} catch {
			// A failing reporter must not cost a caller its terminator.
		}
	};

	async #bindIdentity(): Promise<BoundIdentity | undefined> {
		const {nc, identity} = this.#options;
		const signing = identity && (await signingOf(nc, identity));
		if (signing?.signs === false) throw new Failure('invalid', `Cannot host with this identity. ${signing.remedy}`);
		return signing?.identity;
	}

	// The connection may be shared, so a denial may be about someone else's subject.
	#needs({operation, subject}: {operation: string; subject: string}): boolean {
		if (operation === 'publish') return subject === subjectOf('hb', this.#options);
		return (
			subject.startsWith('$SRV.') || Boolean(this.#service?.info().endpoints.some(each => each.subject === subject))
		);
	}

	async #register(identity: BoundIdentity | undefined): Promise<void> {
		const options = this.#options;
		const {nc, agent, owner, session, heartbeatSeconds = defaultHeartbeatSeconds} = options;
		const service = await new Svcm(nc).add({
			name: serviceName,
			version: options.version ?? '0.0.0',
			description: options.description ?? '',
			metadata: serviceMetadata(options, identity),
			queue: serviceName,
			statsHandler: this.#stats.correct,
		});
		this.#service = service;
		const heartbeats = new Heartbeats({
			nc,
			subject: subjectOf('hb', options),
			fields: {agent, owner, session, instance_id: service.info().id, interval_s: heartbeatSeconds},
			identity,
			extras: options.heartbeatExtras,
			onError: this.#report,
		});
		this.#heartbeats = heartbeats;

		const metadata = promptMetadata(options, this.#prompts.maxPayload);
		this.#route({name: 'prompt', subject: subjectOf('prompt', options), metadata}, (message, reply) =>
			this.#prompts.run(message, reply, (envelope, stream) => this.#handler?.(envelope, stream)),
		);
		const status = (message: Message): Uint8Array => {
			this.#prompts.gate.classify(message);
			return heartbeats.payload();
		};

		const others = options.extraEndpoints ?? [];
		for (const endpoint of [{name: 'status', subject: subjectOf('status', options), handler: status}, ...others]) {
			this.#route(endpoint, (message, reply) => this.#replyOnce(endpoint, message, reply));
		}

		// The statistics grow a little as the counts do.
		const statsBytes = Buffer.byteLength(JSON.stringify(await service.stats())) + 64 * (others.length + 2);
		if (Math.max(statsBytes, Buffer.byteLength(JSON.stringify(service.info()))) > maxPayloadOf(nc)) {
			throw new Failure(
				'invalid',
				"The registration exceeds the server's max_payload. Shorten the description or metadata.",
			);
		}
	}

	#route(route: Route, respond: (message: Message, replySubject: string) => Promise<void>): void {
		const {name, subject, queue = serviceName, metadata} = route;
		this.#service?.addEndpoint(name, {
			subject,
			queue,
			metadata: metadata && {...metadata},
			handler: (_error, received) => {
				const message = readMessage(received);
				if (message.reply && isPublishable(message.reply)) respond(message, message.reply).catch(this.#report);
			},
		});
	}

	async #replyOnce({name, handler}: ExtraEndpoint, message: Message, replySubject: string): Promise<void> {
		const {nc} = this.#options;
		const startedAt = performance.now();
		let rejection: RequestRejectedError | undefined;
		try {
			nc.publish(replySubject, await handler(message));
		} catch (error) {
			rejection = toRejection(error, this.#report);
			publishError(nc, replySubject, rejection);
		} finally {
			this.#stats.record(name, performance.now() - startedAt, rejection);
		}
	}

	// The library stops the service when the connection closes or the server revokes a subscription.
	async #onStopped(error: Error | null): Promise<void> {
		if (this.#stopping) return;
		void this.stop();
		const {nc} = this.#options;
		// A connection that its owner closed is no fault.
		const cause = ConnectionState.of(nc).isEnding ? await nc.closed() : error;
		if (cause) this.#report(new Failure('unreachable', `Hosting stopped: ${cause.message}`));
	}

	async #shutDown(): Promise<void> {
		this.#heartbeats?.stop();
		this.#prompts.abortAll(new RequestRejectedError(500, 'the agent stopped before it had answered'));
		const state = ConnectionState.of(this.#options.nc);
		const stopped = this.#service?.stop().then(() => state.confirm());
		await Promise.race([stopped?.catch(() => {}), state.isUp && setTimeout(stopMs, undefined, {ref: false})]);
	}
}
