import {expect, test} from 'vitest';
import {ConnectionState} from '../../../source/library/connection/state.js';
import {track} from '../../support/caller.js';
import {mockAgent} from '../../support/mock-agent.js';
import {startServer} from '../../support/nats.js';
import {connectWith} from '../../support/secure-servers.js';
import {startSlowLink} from '../../support/slow-link.js';
import {until} from '../../support/wait.js';
import {startWebSocketServer} from '../../support/websocket.js';

/** An attachment of 700 kB once it is encoded, which takes the link longer than a silence may last. */
const large = new Uint8Array(940_000);

async function overSlowLink(scheme = 'nats') {
	const server = await (scheme === 'ws' ? startWebSocketServer() : startServer());
	const link = await startSlowLink(server.port, 64_000);
	const slow = await connectWith({server: `${scheme}://127.0.0.1:${link.port}`});
	return {server, link, slow, fast: await connectWith({server: server.url}), state: ConnectionState.of(slow)};
}

test.concurrent.each([
	['nats', 'slow', 'fast'],
	['nats', 'fast', 'slow'],
	['ws', 'fast', 'slow'],
] as const)('a large message gets through a slow %s link, from the %s side', async (scheme, from, to) => {
	const ends = await overSlowLink(scheme);
	const sizes: number[] = [];
	ends[to].subscribe('large', {callback: (_error, {data}) => void sizes.push(data.length)});
	await ends[to].flush();
	ends[from].publish('large', large);
	await until(() => sizes.length > 0 || ends.state.outages > 0, 50_000);
	expect([sizes, ends.state.outages]).toEqual([[large.length], 0]);
});

test.concurrent.each([0, large.length])('a silent network is noticed, with %i bytes on their way', async size => {
	const {link, slow, state} = await overSlowLink();
	link.freeze();
	slow.publish('large', large.subarray(0, size));
	await until(() => !state.isUp, 15_000);
	expect(state.outages).toBe(1);
});

test.concurrent('an agent is not called offline while its heartbeats wait behind a large message', async () => {
	const {server, slow, fast} = await overSlowLink();
	const mock = await mockAgent(server, {intervalSeconds: 3});
	const {get, changes} = await track(slow);
	const download = slow.subscribe('large');
	await Promise.all([slow.flush(), until(() => get(mock)?.beats.length)]);
	fast.publish('large', large);
	await until(() => download.getReceived(), 50_000);
	expect(changes(mock)).not.toContain('offline');
});
