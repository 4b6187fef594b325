import {expect} from 'vitest';
import {temporaryFolder} from './cleanup.js';
import {startServer} from './nats.js';
import {reservePort} from './ports.js';
import {runCli, spawnCli} from './pty.js';
import {eventually} from './wait.js';

export const jetstream = () => `jetstream {store_dir: "${temporaryFolder()}", max_file_store: 8GB}`;

/** The program as one person runs it, again and again, after `keep on`. */
export async function keeping(url, {flags = [], login = []} = {}) {
	const env = {HOME: temporaryFolder()};
	const run = (...args) => runCli([...args, '-s', url, ...login], {env});
	// A cluster takes a while to choose its leader.
	await eventually(async () => {
		const {code, stderr} = await run('keep', 'on', ...flags);
		expect(code, stderr).toBe(0);
	}, 60_000);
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

export async function startJetStreamCluster() {
	const ports = [await reservePort(), await reservePort(), await reservePort()];
	const routes = ports.map(port => `"nats://127.0.0.1:${port}"`);
	const start = async (port, index) => {
		const cluster = `cluster {name: test, listen: "127.0.0.1:${port}", routes: [${routes}]}`;
		return Object.assign(await startServer(`server_name: node${index}\n${jetstream()}\n${cluster}`), {
			name: `node${index}`,
		});
	};

	return Promise.all(ports.map(start));
}
