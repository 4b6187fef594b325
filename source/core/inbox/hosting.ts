import {hostname, userInfo} from 'node:os';
import {signingOf} from '../../library/connection/signing.js';
import {AgentService} from '../../library/host/agent-service.js';
import type {RequestContext} from '../../library/host/interceptors.js';
import {Failure, RequestRejectedError} from '../../library/protocol/failure.js';
import {formatAddress, toToken} from '../../library/protocol/subjects.js';
import type {Bus} from '../bus/bus.js';
import {addressOfSender} from '../bus/senders.js';
import type {HostSettings} from './host-settings.js';
import type {Inbox} from './inbox.js';

const agent = 'human';

function userName(): string {
	try {
		return userInfo().username;
	} catch {
		// A container's user may have no entry in the password file.
		return process.env.USER ?? '';
	}
}

/** Host mode: the person as an agent on the bus, whose prompts go to the inbox. */
export class Hosting {
	/** Whether the person wants it on. It starts once the bus is ready. */
	isWanted = false;
	/** Set while it runs. */
	address?: string;
	/** Set while away, and told to each caller that is turned back. */
	awayNote?: string;
	#service?: AgentService;
	#isStarting = false;
	readonly #ownInstances = new Set<string | undefined>();
	#announced = '';

	constructor(
		private readonly bus: Bus,
		private readonly inbox: Inbox,
		private readonly settings: HostSettings,
		private readonly listeners: {onChange(): void; onError(error: unknown): void},
	) {}

	get hasRun(): boolean {
		return this.#ownInstances.size > 0;
	}

	/** How many consoles take requests at our address, this one included. */
	get sharers(): number {
		return this.address === undefined ? 0 : this.#othersAt(this.address) + 1;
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
		await service?.stop();
	}

	/** Beats early if the waiting count or the availability has changed since the last call. */
	announce(): void {
		const extras = JSON.stringify(this.#extras());
		if (extras !== this.#announced) this.#service?.beat();
		this.#announced = extras;
	}

	async #start(): Promise<void> {
		const connection = this.bus.require();
		const {nc} = connection;
		const {allow, minSenderTrust, heartbeatSeconds, description, answerWithinSeconds = 3600} = this.settings;
		const signing = await signingOf(nc);
		// With a seed, callers may be relying on our signature, so there is no falling back to unsigned.
		if (!signing.signs && (signing.isRequired || nc.identity)) {
			throw new Failure('invalid', `Host mode cannot sign (${signing.reason}), so it did not start. ${signing.remedy}`);
		}

		const owner = this.settings.owner ?? (toToken(userName()) || 'someone');
		const service = new AgentService({
			nc,
			agent,
			owner,
			name: this.settings.name ?? this.#freeName(owner),
			description: description ?? 'A person, answering from agent-console',
			identity: nc.identity,
			heartbeatSeconds,
			heartbeatExtras: () => this.#extras(),
			minSenderTrust: allow.length > 0 ? 'signed' : minSenderTrust,
			acceptSender: sender => allow.length === 0 || (sender.trust === 'verified' && allow.includes(sender.id.user)),
			interceptors: [(context, next) => this.#admit(context, next)],
			resolveAgent: id => addressOfSender(connection, id),
			maxConcurrentPrompts: Number.POSITIVE_INFINITY,
			onError: error => this.#onError(error),
		});
		service.onPrompt((envelope, stream) => this.inbox.receive(envelope, stream, answerWithinSeconds * 1000));
		await service.start();
		this.#ownInstances.add(service.instanceId);
		this.#service = service;
		this.address = service.address;
		if (!this.isWanted) await this.stop();
	}

	#onError(error: unknown): void {
		if (this.#service?.isStopped) void this.stop();
		this.listeners.onError(error);
	}

	#admit({sender}: RequestContext, next: () => Promise<void>): Promise<void> {
		if (this.awayNote !== undefined)
			throw new RequestRejectedError(409, this.awayNote ? `away: ${this.awayNote}` : 'away');
		return this.inbox.admit(sender, next);
	}

	#extras(): {waiting: number; availability: string} {
		return {waiting: this.inbox.waitingCount, availability: this.awayNote === undefined ? 'available' : 'away'};
	}

	#othersAt(address: string): number {
		const instances = this.bus.connection?.tracker.at(address) ?? [];
		return instances.filter(each => each.liveness !== 'offline' && !this.#ownInstances.has(each.agent.instanceId))
			.length;
	}

	// Two consoles on one address would split its requests, so the default name is never a shared one.
	#freeName(owner: string): string {
		const machine = toToken(hostname().split('.')[0] ?? '').slice(0, 56) || 'console';
		let name = machine;
		for (let number = 2; this.#othersAt(formatAddress({agent, owner, name})) > 0; number++)
			name = `${machine}-${number}`;
		return name;
	}
}
