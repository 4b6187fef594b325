import type {NatsConnection} from '@nats-io/transport-node';
import {type AgentId, formatAgentId} from '../identity/agent-id.js';
import {claimedId, registrationTrust, type Trust} from '../identity/registration.js';
import type {Agent} from '../protocol/agent.js';
import {Failure} from '../protocol/failure.js';
import {discover} from './discover.js';

/** How far an agent's registration proves its key. Checks a signature, so keep it off hot paths. */
export const trustOf = (agent: Agent): Trust => registrationTrust(agent.metadata, agent.prompt?.subject ?? '');

async function indexByClaim(nc: NatsConnection): Promise<Map<string, Agent[]>> {
	const index = new Map<string, Agent[]>();
	for (const agent of await discover(nc)) {
		const id = claimedId(agent.metadata);
		if (!id) continue;
		const claimants = index.get(formatAgentId(id)) ?? [];
		claimants.push(agent);
		index.set(formatAgentId(id), claimants);
	}

	return index;
}

/** Reverse lookup (§13): finds the agent whose `id_sig` verifies for an ID. It authorises nothing. */
export class SenderResolver {
	readonly #ttlMs: number;
	#cache?: {readonly index: Promise<Map<string, Agent[]>>; expiresAt: number};

	/** One discovery serves for `ttlMs`, which is 10 s by default. */
	constructor(
		private readonly nc: NatsConnection,
		{ttlMs = 10_000}: {readonly ttlMs?: number} = {},
	) {
		if (!(ttlMs >= 0)) throw new Failure('invalid', 'The TTL must be a number of milliseconds from 0 up.');
		this.#ttlMs = ttlMs;
	}

	/** Rejects if the discovery fails. */
	async resolve(id: AgentId | string): Promise<Agent | undefined> {
		const claimants = (await this.#index()).get(typeof id === 'string' ? id : formatAgentId(id));
		return claimants?.find(agent => trustOf(agent) === 'verified');
	}

	invalidate(): void {
		this.#cache = undefined;
	}

	#index(): Promise<Map<string, Agent[]>> {
		if (this.#cache && performance.now() < this.#cache.expiresAt) return this.#cache.index;
		// A failure is kept too, or each request would cost another discovery.
		const index = indexByClaim(this.nc).finally(() => {
			cache.expiresAt = performance.now() + this.#ttlMs;
		});
		const cache = {index, expiresAt: Number.POSITIVE_INFINITY};
		this.#cache = cache;
		return index;
	}
}
