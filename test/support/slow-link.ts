import {once} from 'node:events';
import {type AddressInfo, connect, createServer, type Socket} from 'node:net';
import {afterTest} from './cleanup.js';

const turnsPerSecond = 20;

/** A way to a server that carries this many bytes a second in each direction. */
export async function startSlowLink(serverPort: number, bytesPerSecond: number) {
	const pipes: [from: Socket, to: Socket][] = [];
	const link = createServer(client => {
		const upstream = connect(serverPort, '127.0.0.1');
		pipes.push([client, upstream], [upstream, client]);
		for (const socket of [client, upstream]) socket.on('error', () => {});
	});
	const timer = setInterval(() => {
		for (const [from, to] of pipes) {
			const data = from.read(Math.min(from.readableLength, bytesPerSecond / turnsPerSecond));
			if (data) to.write(data);
			if (from.destroyed) to.destroy();
		}
	}, 1000 / turnsPerSecond);
	const freeze = () => clearInterval(timer);
	afterTest(() => {
		freeze();
		for (const [socket] of pipes) socket.destroy();
		link.close();
	});
	await once(link.listen(0, '127.0.0.1'), 'listening');
	return {port: (link.address() as AddressInfo).port, freeze};
}
