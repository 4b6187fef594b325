import {newUserSeed} from '../../library/identity/keys.js';
import {type ConnectOptions, signerFromSeed} from '../../library/index.js';
import {startNatsServer} from './start.js';

export type PrivateBus = {
	loginOf(name: string): ConnectOptions;
	keyOf(name: string): string;
	stop(): Promise<void>;
};

/** A loopback server that admits one throwaway NKEY for each name. The seeds never leave this process. */
export async function startPrivateBus(binary: string, names: readonly string[]): Promise<PrivateBus> {
	const seeds = new Map(names.map(name => [name, newUserSeed()]));
	const users = [...seeds.values()].map(seed => `{nkey: ${signerFromSeed(seed).user}}`);
	// The default of 1 MB would refuse most screenshots.
	const config = `max_payload: 8MB\nauthorization {users: [${users.join(', ')}]}`;
	const server = await startNatsServer({binary, config});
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
		stop: server.stop,
	};
}
