import {once} from 'node:events';
import {connect, createServer, type Socket} from 'node:net';
import fc from 'fast-check';
import {afterTest} from './cleanup.js';
import {reservePort} from './ports.js';

/** One piece of bad luck. The first three strike the next few messages, and the others last for `ms`. */
export const faults = fc.record({
	kind: fc.constantFrom('drop', 'repeat', 'delay', 'cut', 'freeze'),
	count: fc.integer({min: 1, max: 4}),
	ms: fc.integer({min: 20, max: 300}),
});

/** Splits what a server sends into its operations, each with its payload. */
function framesTo(onFrame: (frame: Buffer, isMessage: boolean) => void) {
	let rest = Buffer.alloc(0);
	return (data: Buffer) => {
		rest = Buffer.concat([rest, data]);
		for (let end = rest.indexOf('\r\n'); end >= 0; end = rest.indexOf('\r\n')) {
			const size = /^H?MSG .* (\d+)$/.exec(rest.toString('latin1', 0, end))?.[1];
			const length = end + 2 + (size === undefined ? 0 : Number(size) + 2);
			if (rest.length < length) return;
			const frame = rest.subarray(0, length);
			rest = rest.subarray(length);
			onFrame(frame, size !== undefined);
		}
	};
}

/**
 * A relay to a real server that does to one client's messages what a link between two servers can: it drops, repeats
 * and delays them without a sign. It can also be cut, or frozen as a stopped process is. `latencyMs` makes it distant.
 */
export async function startFaultyLink(serverPort: number, {latencyMs = 0} = {}) {
	const sockets = new Set<Socket>();
	let due: {kind: string; ms?: number; only?: string}[] = [];
	let state: 'open' | 'cut' | 'freeze' = 'open';
	let mending: NodeJS.Timeout;

	function pass(client: Socket, frame: Buffer, isMessage: boolean) {
		const fault = isMessage && frame.includes(due[0]?.only ?? '') ? due.shift() : undefined;
		if (fault?.kind === 'delay' || fault?.kind === 'repeat') setTimeout(() => client.write(frame), fault.ms);
		if (!fault || fault.kind === 'repeat') client.write(frame);
	}

	const relay = createServer(client => {
		if (state === 'cut') return void client.destroy();
		const upstream = connect(serverPort, '127.0.0.1');
		client.on('data', data => (latencyMs ? setTimeout(() => upstream.write(data), latencyMs) : upstream.write(data)));
		upstream.on(
			'data',
			framesTo((frame, isMessage) => pass(client, frame, isMessage)),
		);
		for (const socket of [client, upstream]) {
			sockets.add(socket.setNoDelay());
			socket.on('error', () => {});
			socket.on('close', () => {
				sockets.delete(socket);
				if (socket === client) setTimeout(() => upstream.end(), latencyMs);
				else client.destroy();
			});
			if (state === 'freeze') socket.pause();
		}
	});

	function enter(next: typeof state) {
		clearTimeout(mending);
		state = next;
		for (const socket of sockets) socket[({open: 'resume', cut: 'destroy', freeze: 'pause'} as const)[next]]();
	}

	const port = await reservePort();
	await once(relay.listen(port, '127.0.0.1'), 'listening');
	afterTest(() => {
		enter('cut');
		relay.close();
	});
	return {
		url: `nats://127.0.0.1:${port}`,
		/** `only` keeps it to the messages that hold this text. Without `ms`, a cut or a freeze lasts until `mend`. */
		suffer({kind, count = 1, ms = undefined, only = undefined}) {
			if (kind !== 'cut' && kind !== 'freeze') return void due.push(...Array(count).fill({kind, ms, only}));
			enter(kind);
			if (ms !== undefined) mending = setTimeout(() => enter('open'), ms);
		},
		mend() {
			due = [];
			enter('open');
		},
	};
}
