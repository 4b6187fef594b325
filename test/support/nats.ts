import {once} from 'node:events';
import {connect, createServer, type Socket} from 'node:net';
import {findNatsServer} from '../../source/cli/nats-server/find.js';
import {type StartOptions, startNatsServer} from '../../source/cli/nats-server/start.js';
import {afterTest} from './cleanup.js';
import {reservePort} from './ports.js';

/** A real nats-server. It stops with the test; one started in `beforeAll` is the caller's to stop. */
export async function startServer(config?: string, {port, onLog}: Pick<StartOptions, 'port' | 'onLog'> = {}) {
	const binary =
		process.env.AGENT_CONSOLE_NATS_SERVER ?? (await findNatsServer({minVersion: '2.10', say: console.error}));
	let server = await startNatsServer({binary, config, onLog, port: port ?? (await reservePort())});
	const stop = () => server.stop();
	afterTest(stop);
	return {
		url: server.url,
		port: server.port,
		get pid() {
			return server.pid;
		},
		stop,
		/** Starts again on the same port, whether or not it was stopped. */
		async restart() {
			await stop();
			server = await startNatsServer({binary, config, onLog, port: server.port});
		},
	};
}

/** Three servers that are routed to each other. `configOf` gives what else each one has. */
export async function startCluster(configOf = (_name: string) => '') {
	const ports = [await reservePort(), await reservePort(), await reservePort()];
	const routes = ports.map(port => `"nats://127.0.0.1:${port}"`);
	const start = async (port: number, index: number) => {
		const name = `node${index}`;
		const cluster = `cluster {name: test, listen: "127.0.0.1:${port}", routes: [${routes}]}`;
		return Object.assign(await startServer(`${configOf(name)}\n${cluster}`), {name});
	};

	return Promise.all(ports.map(start));
}

/** A way to a server that can fail for the clients that use it, while the others stay connected. */
export async function startProxy(serverPort: number) {
	const sockets = new Set<Socket>();
	let state: 'open' | 'cut' | 'frozen' = 'open';

	function forward(from: Socket, to: Socket) {
		sockets.add(from);
		from.setNoDelay().on('data', data => to.write(data));
		from.on('error', () => to.destroy());
		from.on('close', () => {
			sockets.delete(from);
			to.end();
		});
		if (state === 'frozen') from.pause();
	}

	let connections = 0;
	const proxy = createServer(client => {
		connections++;
		if (state === 'cut') return void client.destroy();
		const upstream = connect(serverPort, '127.0.0.1');
		forward(client, upstream);
		forward(upstream, client);
	});
	const enter = (next: typeof state, action: 'destroy' | 'pause' | 'resume') => () => {
		state = next;
		for (const socket of sockets) socket[action]();
	};

	const cut = enter('cut', 'destroy');
	const stop = () => {
		cut();
		proxy.close();
	};

	const port = await reservePort();
	await once(proxy.listen(port, '127.0.0.1'), 'listening');
	afterTest(stop);
	return {
		url: `nats://127.0.0.1:${port}`,
		port,
		/** How many have been made so far. */
		connections: () => connections,
		/** Drops every connection, and each new one. */
		cut,
		/** Keeps connections open and passes nothing on. */
		freeze: enter('frozen', 'pause'),
		/** Works again, and delivers what a freeze held back. */
		mend: enter('open', 'resume'),
		stop,
	};
}
