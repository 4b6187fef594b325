import {setTimeout as sleep} from 'node:timers/promises';
import {newUserSeed} from '../../library/identity/keys.js';
import {type ConnectOptions, signerFromSeed} from '../../library/index.js';
import {type StartOptions, startNatsServer} from './start.js';

/** How long a server has to write out what it holds. */
const savingMs = 5000;

export type PrivateBus = {
	loginOf(name: string): ConnectOptions;
	keyOf(name: string): string;
	readonly closed: Promise<unknown>;
	stop(): Promise<void>;
};

/** A loopback server that admits one throwaway NKEY for each name. No seed is written to disk. */
export async function startPrivateBus(
	binary: string,
	names: readonly string[],
	more: Pick<StartOptions, 'config' | 'onLog'> = {},
): Promise<PrivateBus> {
	const seeds = new Map(names.map(name => [name, newUserSeed()]));
	const users = [...seeds.values()].map(seed => `{nkey: ${signerFromSeed(seed).user}}`);
	// The default of 1 MB would refuse most screenshots.
	const config = `max_payload: 8MB\nauthorization {users: [${users.join(', ')}]}\n${more.config ?? ''}`;
	const server = await startNatsServer({binary, config, onLog: more.onLog});
	return {
		loginOf: name => ({
			server: server.url,
			// nats-server 2.9 cannot tell a connection its account.
			account: '$G',
			noContext: true,
			// In place of process.env, so that none of the user's own settings apply.
			env: {NATS_SEED: seeds.get(name)},
		}),
		keyOf: name => signerFromSeed(seeds.get(name) ?? '').user,
		closed: server.closed,
		async stop() {
			server.interrupt();
			await Promise.race([server.closed, sleep(savingMs, undefined, {ref: false})]);
			await server.stop();
		},
	};
}
