import {startServer} from './nats.js';
import {reservePort} from './ports.js';

/** `config` is for the whole server. `tls` is the text of the WebSocket's `tls` block, if it is to have one. */
export async function startWebSocketServer({config = '', tls}: {config?: string; tls?: string} = {}) {
	const port = await reservePort();
	const security = tls ? `tls {${tls}}` : 'no_tls: true';
	const server = await startServer(`${config}\nwebsocket {listen: "127.0.0.1:${port}", ${security}}`, {
		port: await reservePort(),
	});
	return {server, port, url: `${tls ? 'wss' : 'ws'}://127.0.0.1:${port}`};
}
