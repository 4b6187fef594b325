import {setTimeout} from 'node:timers/promises';
import {type Service, Svcm} from '@nats-io/services';
import {maxPayloadOf} from '../connection/delivery.js';
import {denial} from '../connection/denial.js';
import {closedForGood, explainOn, isSubscriptionLimit} from '../connection/explain.js';
import {disconnected, type Message, readMessage} from '../connection/messages.js';
import {ConnectionState} from '../connection/state.js';
import {observeRequests, setListening} from '../nats-internals/endpoints.js';
import type {Metadata} from '../protocol/agent.js';
import {attempt, Failure, ProtocolError, RequestRejectedError} from '../protocol/failure.js';
import {defaultHeartbeatSeconds} from '../protocol/heartbeat.js';
import {formatAddress, isPublishable, serviceName} from '../protocol/subjects.js';
import {maxListedCalls, maxStatsBytes, type Workload} from '../protocol/workload.js';
import {CancelOrders} from './cancel-orders.js';
import {Faults} from './faults.js';
import {Heartbeats} from './heartbeats.js';
import {type AgentServiceOptions, byAccount, checkOptions, type ExtraEndpoint} from './options.js';
import {type PromptHandler, PromptRunner, toRejection} from './prompt-runner.js';
import {promptMetadata, type Registrant, registrantOf, serviceMetadata, subjectOf} from './registration.js';
import {publishError} from './reply.js';
import {inTurn} from './slots.js';
import {EndpointTotals} from './stats.js';

/** How long `stop()` waits for a server that may be gone. */
const stopMs = 700;
/** The most that one listed call adds to the statistics. */
const bytesPerCall = 160;

type Route = {name: string; subject: string; queue?: string; metadata?: Metadata};
type Respond = (message: Message, replySubject: string) => Promise<void>;

/** Hosts one instance of an agent on a NATS connection, which stays the caller's to close. */
export class AgentService {
	/** `agent/owner/name`. */
	readonly address: string;
	readonly #options: AgentServiceOptions;
	readonly #stats = new EndpointTotals(() => this.#prompts.calls.workload(this.#maxListed));
	readonly #prompts: PromptRunner;
	#handler?: PromptHandler;
	#service?: Service;
	#heartbeats?: Heartbeats;
	#faults?: Faults;
	#stopCancelOrders?: () => void;
	/** As many calls as the statistics have room for. */
	#maxListed = 0;
	#isStarted = false;
	#pausedAtOutage?: number;
	#stopping?: Promise<void>;

	constructor(options: AgentServiceOptions) {
		checkOptions(options);
		this.address = formatAddress(options);
		this.#options = options;
		this.#prompts = new PromptRunner(options, this.#stats, this.#report);
	}

	/** The instance's ID, which is undefined until the service has started. */
	get instanceId(): string | undefined {
		return this.#service?.info().id;
	}

	/** True after `stop()`, and once the server has taken the endpoints away, which `onError` hears of. */
	get isStopped(): boolean {
		return this.#stopping !== undefined;
	}

	/** Every prompt that is open now. */
	get workload(): Workload {
		return this.#prompts.calls.workload(Number.POSITIVE_INFINITY);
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
		const {nc} = this.#options;
		const state = ConnectionState.of(nc);
		const refusals: Failure[] = [];
		let unwatch: (() => void) | undefined;
		try {
			if (!state.canSend) throw disconnected();
			const registrant = await registrantOf(this.#options, this.#report);
			unwatch = state.on(event => {
				if (event.type === 'denied' && this.#needs(event)) refusals.push(denial(event.operation, event.subject));
				if (event.type === 'error' && isSubscriptionLimit(event.error)) refusals.push(explainOn(nc, event.error));
			});
			await this.#register(registrant);
			this.beat();
			if (!(await state.settle())) throw disconnected();
			if (refusals[0]) throw refusals[0];
			if (this.#stopping) throw new Failure('invalid', 'The service was stopped before it had started.');
		} catch (error) {
			this.#stopping = undefined;
			await this.stop();
			throw error;
		} finally {
			unwatch?.();
		}

		this.#faults = new Faults({
			nc,
			heartbeatSubject: subjectOf('hb', this.#options),
			isReplyingTo: subject => this.#prompts.isReplyingTo(subject),
			onFault: this.#report,
		});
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
		for (const name of ['prompt', byAccount('prompt')]) setListening(nc, this.#service, name, !isPaused);
	}

	/** Aborts what is running or queued. Each caller gets an error, then the terminator. */
	stop(): Promise<void> {
		this.#stopping ??= this.#shutDown();
		return this.#stopping;
	}

	/** A failing reporter must not cost a caller its terminator. */
	readonly #report = (error: unknown): void => attempt(() => (this.#options.onError ?? console.error)(error));

	// The connection may be shared, so a denial may be about someone else's subject.
	#needs({operation, subject}: {operation: string; subject: string}): boolean {
		if (operation === 'publish') return subject === subjectOf('hb', this.#options);
		return (
			subject.startsWith('$SRV.') || Boolean(this.#service?.info().endpoints.some(each => each.subject === subject))
		);
	}

	async #register(registrant: Registrant): Promise<void> {
		const options = this.#options;
		const {nc, agent, owner, session, heartbeatSeconds = defaultHeartbeatSeconds} = options;
		const service = await new Svcm(nc).add({
			name: serviceName,
			version: options.version ?? '0.0.0',
			description: options.description ?? '',
			metadata: serviceMetadata(options, registrant),
			queue: serviceName,
			statsHandler: this.#stats.correct,
		});
		this.#service = service;
		const heartbeats = new Heartbeats({
			nc,
			subject: subjectOf('hb', options),
			fields: {agent, owner, session, instance_id: service.info().id, interval_s: heartbeatSeconds},
			identity: registrant.identity,
			extras: options.heartbeatExtras,
			onError: this.#report,
		});
		this.#heartbeats = heartbeats;

		const metadata = promptMetadata(options, this.#prompts.maxPayload);
		this.#routeVerb(
			'prompt',
			(message, reply) => this.#prompts.run(message, reply, (envelope, stream) => this.#handler?.(envelope, stream)),
			metadata,
		);
		const status = (message: Message): Uint8Array => {
			this.#prompts.gate.classify(message);
			return heartbeats.payload();
		};

		this.#routeVerb('status', (message, reply) => this.#replyOnce({name: 'status', handler: status}, message, reply));
		for (const endpoint of options.extraEndpoints ?? []) {
			const handler = inTurn(endpoint.handler, endpoint.maxConcurrent);
			this.#route(endpoint, (message, reply) => this.#replyOnce({...endpoint, handler}, message, reply));
		}

		this.#stopCancelOrders = new CancelOrders(options, this.#prompts, this.#report).listen(service.info().id);
		observeRequests(service, inbox => this.#faults?.expectReplyTo(inbox));

		// The statistics grow a little as the counts do.
		const statsBytes = Buffer.byteLength(JSON.stringify(await service.stats())) + 64 * service.info().endpoints.length;
		if (Math.max(statsBytes, Buffer.byteLength(JSON.stringify(service.info()))) > maxPayloadOf(nc)) {
			throw new Failure(
				'invalid',
				"The registration exceeds the server's max_payload. Shorten the description or metadata.",
			);
		}

		// A last error, the ages and longer counts take about as much as two calls.
		const room = Math.floor((Math.min(maxPayloadOf(nc), maxStatsBytes) - statsBytes) / bytesPerCall) - 2;
		this.#maxListed = Math.max(0, Math.min(maxListedCalls, room));
	}

	/** Behind an export with an account token, requests come on a longer subject than the one that callers sign. */
	#routeVerb(name: 'prompt' | 'status', respond: Respond, metadata?: Metadata): void {
		const {accountTokenPosition: position} = this.#options;
		const subject = subjectOf(name, this.#options);
		this.#route({name, subject, queue: serviceName, metadata}, respond);
		if (position === undefined) return;
		const withToken = subject
			.split('.')
			.toSpliced(position - 1, 0, '*')
			.join('.');
		this.#route({name: byAccount(name), subject: withToken, queue: serviceName}, respond);
	}

	#route(route: Route, respond: Respond): void {
		const {name, subject, queue = 'q', metadata} = route;
		this.#service?.addEndpoint(name, {
			subject,
			queue,
			metadata: metadata && {...metadata},
			handler: (_error, received) => {
				const message = readMessage(received);
				if (message.reply && isPublishable(message.reply)) respond(message, message.reply).catch(this.#report);
				else this.#prompts.tellRefused(new ProtocolError('no usable reply subject'));
			},
		});
	}

	async #replyOnce(
		{name, handler}: Omit<ExtraEndpoint, 'subject'>,
		message: Message,
		replySubject: string,
	): Promise<void> {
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
		const cause = ConnectionState.of(nc).isEnding
			? await nc.closed().then(why => why && closedForGood(nc, why))
			: error;
		if (cause) this.#report(new Failure('unreachable', `Hosting stopped: ${cause.message}`));
	}

	async #shutDown(): Promise<void> {
		this.#heartbeats?.stop();
		this.#faults?.stop();
		this.#stopCancelOrders?.();
		this.#prompts.abortAll(new RequestRejectedError(500, 'the agent stopped before it had answered'));
		const state = ConnectionState.of(this.#options.nc);
		const stopped = this.#service?.stop().then(() => state.confirm());
		await Promise.race([stopped?.catch(() => {}), state.isUp && setTimeout(stopMs, undefined, {ref: false})]);
	}
}
