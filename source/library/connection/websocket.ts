import {once} from 'node:events';
import type {Socket} from 'node:net';
import {Duplex} from 'node:stream';
import {WebSocket} from 'ws';

/** The socket is ours, so every TLS option applies, and fails in the same words as it does without a WebSocket. */
export async function upgrade(socket: Socket, url: string): Promise<Duplex> {
	const webSocket = new WebSocket(url, {createConnection: () => socket, perMessageDeflate: false});
	// The stream that ws offers closes through listeners of its own, which nats.js removes.
	const stream = new Duplex({
		allowHalfOpen: false,
		read() {},
		write(chunk, _encoding, done) {
			webSocket.send(chunk);
			done();
		},
		destroy(error, done) {
			webSocket.terminate();
			done(error);
		},
	});
	webSocket.on('message', data => stream.push(data));
	// A close follows every error.
	webSocket.on('error', () => {}).on('close', () => stream.push(null));
	await once(webSocket, 'open');
	return stream;
}
