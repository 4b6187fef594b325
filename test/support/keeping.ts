import {jetstreamManager} from '@nats-io/jetstream';
import {expect} from 'vitest';
import {temporaryFolder} from './cleanup.js';
import {startCluster} from './nats.js';
import {runCli, spawnCli} from './pty.js';
import {connectWith} from './secure-servers.js';
import {eventually} from './wait.js';

export const jetstream = (more = '') => `jetstream {store_dir: "${temporaryFolder()}", max_file_store: 8GB\n${more}\n}`;

/** A server whose clients are all in one account, which has these JetStream limits. */
export const limitedAccount = (limits: string) =>
	`${jetstream()}\naccounts {A: {jetstream: {${limits}}, users: [{user: a}]}}\nno_auth_user: a`;

/** The program as one person runs it, again and again, after `keep on`. */
export async function keeping(url, {flags = [], login = []} = {}) {
	const env = {HOME: temporaryFolder()};
	const run = (...args) => runCli([...args, '-s', url, ...login], {env});
	const {code, stderr} = await run('keep', 'on', ...flags);
	expect(code, stderr).toBe(0);
	return {
		env,
		run,
		spawn: (...args) => spawnCli([...args, '-s', url, ...login], {env}),

		/** Gives the call's ID, and the request as the agent has it. */
		async detach(agent) {
			const detached = run('prompt', agent.address, 'the long job', '--detach');
			const request = await agent.nextRequest();
			request.status('ack');
			return {request, id: (await detached).stdout.trim()};
		},
	};
}

async function holdsThreeCopies({url}, login) {
	const nc = await connectWith({server: url, ...login});
	const {streams} = await jetstreamManager(nc, {checkAPI: false, timeout: 2000});
	return eventually(() => streams.add({name: 'TRIAL', num_replicas: 3}), 15_000)
		.then(Boolean, () => false)
		.finally(() => nc.close());
}

/** Three nodes that have formed a cluster. On a busy machine, nats-server 2.10 leaves one out for good once in 15 starts. */
export async function startJetStreamCluster({config = '', login = {}} = {}) {
	for (let starts = 0; starts < 5; starts++) {
		const nodes = await startCluster(name => `server_name: ${name}\n${jetstream()}\n${config}`);
		if (await holdsThreeCopies(nodes[0], login)) return nodes;
		await Promise.all(nodes.map(node => node.stop()));
	}

	throw new Error('The nodes never formed a cluster of three.');
}
