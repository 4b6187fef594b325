import {setTimeout as sleep} from 'node:timers/promises';
import type {Instance} from '../../library/caller/instance.js';
import {AgentService} from '../../library/host/agent-service.js';
import type {RequestContext} from '../../library/host/interceptors.js';
import type {AgentId} from '../../library/identity/agent-id.js';
import type {Agent} from '../../library/protocol/agent.js';
import {hasCallId} from '../../library/protocol/extensions.js';
import {RequestRejectedError} from '../../library/protocol/failure.js';
import {formatAddress, subjectFor} from '../../library/protocol/subjects.js';
import {TraceLog} from '../../library/trace/trace-log.js';
import type {Bus, BusConnection} from '../bus/bus.js';
import type {SenderNote} from '../calls/events.js';
import {arrivalOf} from '../fleet/arrival.js';
import {isLive} from '../fleet/running.js';
import type {History} from '../history/history.js';
import {safeLine} from '../text/safe.js';
import type {HostSettings} from './host-settings.js';
import type {Inbox} from './inbox.js';
import {identityOptions, isRegisteredWith, machineName, ownerOf, withOwnerRemedy} from './registration.js';
import {noteSender, type RequestOptions} from './request.js';

const agent = 'human';

/** A sender that keeps trying is mentioned only this often. */
const refusalMs = 10_000;

const maxTurnedAway = 200;

/** A request that came while the person was away. `gist` is the start of its text. */
export type TurnedAway = {readonly at: number; readonly from: SenderNote; readonly gist: string};

type Listeners = {onChange(): void; onError(error: unknown): void; onRefused(key: string): void};

/** An agent that prompts as soon as it has started is tracked a moment later, through its first heartbeat. */
const newcomerMs = 3000;

/** The agent registered with a sender's key, from the fleet that is tracked already. */
async function agentOfSender({tracker, discovered}: BusConnection, id: AgentId): Promise<Agent | undefined> {
	const isIt = ({agent}: Instance): boolean => isRegisteredWith(id, agent);
	const patience = (): Promise<void> => discovered.then(() => sleep(newcomerMs, undefined, {ref: false}));
	return (tracker.instances.find(isIt) ?? (await arrivalOf(tracker, isIt, patience())))?.agent;
}

/** Host mode: the person as an agent on the bus, whose prompts go to the inbox. */
export class Hosting {
	/** Whether the person wants it on. It starts once the bus is ready. */
	isWanted = false;
	/** The person's address on the bus, while host mode runs. */
	address?: string;
	/** The public key that signs the person's replies and decisions. */
	signingKey?: string;
	/** Set while away, and told to each caller that is turned back. */
	awayNote?: string;
	/** By call ID where there is one, since such a caller asks again and again. */
	readonly #turnedAway = new Map<unknown, TurnedAway>();
	#service?: AgentService;
	#traces?: TraceLog;
	#isStarting = false;
	readonly #ownInstances = new Set<string | undefined>();
	#announced = '';
	#refusedAt = -refusalMs;

	constructor(
		private readonly bus: Bus,
		private readonly inbox: Inbox,
		private readonly settings: HostSettings,
		private readonly listeners: Listeners,
		private readonly history?: History,
	) {}

	get hasRun(): boolean {
		return this.#ownInstances.size > 0;
	}

	/** How many consoles take requests at our address, this one included. */
	get sharers(): number {
		return this.address === undefined ? 0 : this.#othersAt(this.address).length + 1;
	}

	/** Starts hosting if that is wanted and now possible. A rejection means that it is off. */
	async startIfReady(): Promise<void> {
		const {bus} = this;
		// A free name can be picked only once we know who is there.
		const isReady = bus.isUp && (bus.isDiscovered || this.settings.name !== undefined);
		if (!this.isWanted || !isReady || this.#service || this.#isStarting) return;
		this.#isStarting = true;
		try {
			await this.#start();
		} catch (error) {
			// An outage is no refusal: the reconnect tries again.
			if (!bus.isUp) return;
			this.isWanted = false;
			throw error;
		} finally {
			this.#isStarting = false;
			this.listeners.onChange();
		}
	}

	/** Ends each waiting request with an error. */
	async stop(): Promise<void> {
		const service = this.#service;
		this.isWanted = false;
		this.#service = undefined;
		this.address = undefined;
		this.awayNote = undefined;
		this.#traces?.stop();
		await service?.stop();
	}

	/** Takes requests again, and gives the latest of those that were turned away meanwhile. */
	comeBack(): TurnedAway[] {
		const turnedAway = [...this.#turnedAway.values()];
		this.#turnedAway.clear();
		this.awayNote = undefined;
		this.announce();
		return turnedAway;
	}

	/** Tells the bus of whatever has changed since the last call, in the waiting count or the availability. */
	announce(): void {
		const others = this.awayNote === undefined || !this.address ? [] : this.#othersAt(this.address);
		// With a colleague there, the requests are theirs. Alone, we turn them back with the note.
		this.#service?.setPaused(
			others.some(({liveness, extras}) => liveness === 'online' && extras.availability !== 'away'),
		);
		const extras = JSON.stringify(this.#extras());
		if (extras !== this.#announced) this.#service?.beat();
		this.#announced = extras;
	}

	async #start(): Promise<void> {
		const connection = this.bus.require();
		const {nc} = connection;
		const {description, answerWithinSeconds = 3600} = this.settings;
		const owner = ownerOf(nc, this.settings);
		const {history} = this;
		history?.checkDisk();
		const identity = await identityOptions(nc, this.settings, key => this.#onRefused(key));
		const name = this.settings.name ?? this.#freeName(owner);
		const service = new AgentService({
			...identity,
			agent,
			owner,
			name,
			description: description ?? 'A person, answering from agent-console',
			heartbeatExtras: () => this.#extras(),
			recallReply(id) {
				// What was signed at another address, as by `approve`, does not count here. So the person is asked again.
				const reply = history?.recallReply(id);
				return reply?.receipt?.claims.subject === subjectFor('prompt', {agent, owner, name}) ? reply : undefined;
			},
			interceptors: [(context, next) => this.#admit(context, next)],
			resolveAgent: id => agentOfSender(connection, id),
			maxConcurrentPrompts: Number.POSITIVE_INFINITY,
			onError: error => this.#onError(error),
		});
		const options: RequestOptions = {
			answerWithinMs: answerWithinSeconds * 1000,
			keepSigned: history?.keepSigned.bind(history),
			keys: () => this.settings.trusted?.latest,
			chainOf: (envelope, sender) => this.#traces?.chainOf(envelope, sender),
		};
		service.onPrompt((envelope, stream) => this.inbox.receive(envelope, stream, options));
		// A request that was waiting for us comes at our first heartbeat, before the start is over.
		this.#traces = new TraceLog(nc);
		await service.start().catch(error => {
			this.#traces?.stop();
			throw withOwnerRemedy(error, nc, this.settings);
		});
		this.#ownInstances.add(service.instanceId);
		this.#service = service;
		this.address = service.address;
		this.signingKey = identity.signingKey?.user;
		if (!this.isWanted) await this.stop();
	}

	#onRefused(key: string): void {
		if (performance.now() - this.#refusedAt < refusalMs) return;
		this.#refusedAt = performance.now();
		this.listeners.onRefused(key);
	}

	#onError(error: unknown): void {
		if (this.#service?.isStopped) void this.stop();
		// The bus reports an outage and its cause itself, and takes that back when it ends.
		else if (!this.bus.isUp) return;
		this.listeners.onError(error);
	}

	#admit(context: RequestContext, next: () => Promise<void>): Promise<void> {
		if (this.awayNote === undefined) return this.inbox.admit(context, next);
		const {sender, envelope} = context;
		const request = {at: Date.now(), from: noteSender(sender), gist: safeLine(envelope.prompt)};
		this.#turnedAway.set(hasCallId(envelope) ? envelope.extras.call_id : request, request);
		if (this.#turnedAway.size > maxTurnedAway) this.#turnedAway.delete(this.#turnedAway.keys().next().value);
		throw new RequestRejectedError(409, this.awayNote ? `away: ${this.awayNote}` : 'away');
	}

	#extras(): {waiting: number; availability: string} {
		return {waiting: this.inbox.waitingCount, availability: this.awayNote === undefined ? 'available' : 'away'};
	}

	#othersAt(address: string): Instance[] {
		const instances = this.bus.connection?.tracker.at(address) ?? [];
		return instances.filter(each => isLive(each) && !this.#ownInstances.has(each.agent.instanceId));
	}

	// Two consoles on one address would split its requests, so the default name is never a shared one.
	#freeName(owner: string): string {
		const machine = machineName();
		let name = machine;
		for (let number = 2; this.#othersAt(formatAddress({agent, owner, name})).length > 0; number++)
			name = `${machine}-${number}`;
		return name;
	}
}
