import {expect, test, vi} from 'vitest';
import {track} from '../../support/caller.js';
import {afterTest} from '../../support/cleanup.js';
import {mockAgent} from '../../support/mock-agent.js';
import {startServer} from '../../support/nats.js';
import {connectWith} from '../../support/secure-servers.js';
import {until} from '../../support/wait.js';

async function tracking(server) {
	return (await track(await connectWith({server: server.url}))).tracker;
}

/** No routine turn comes, so any ping is one that did not wait. */
function stopTurns() {
	vi.useFakeTimers({toFake: ['setInterval']});
	afterTest(() => void vi.useRealTimers());
}

test('a watched instance is pinged as soon as it is found, so that an early death shows', async () => {
	const server = await startServer();
	stopTurns();
	const tracker = await tracking(server);
	tracker.watch(() => ['mock/alice/main']);
	const mocks = await Promise.all([1, 2, 3, 4].map(() => mockAgent(server, {beats: false})));
	// Not `until`, which would move the stopped clock.
	const pinged = mocks.map(({nc, instanceId}) =>
		nc.subscribe(`$SRV.PING.agents.${instanceId}`, {max: 1, callback() {}}),
	);
	await Promise.all(mocks.map(({nc}) => nc.flush()));
	await Promise.all([tracker.refresh(), ...pinged.map(({closed}) => closed)]);
	expect(pinged.map(each => each.getReceived())).toEqual([1, 1, 1, 1]);
});

test('many watches at once, as a broadcast makes, are not each read again for every other', async () => {
	const server = await startServer();
	stopTurns();
	const tracker = await tracking(server);
	const addresses = vi.fn(() => []);
	for (let index = 0; index < 100; index++) tracker.watch(addresses);
	await Promise.resolve();
	expect(addresses).toHaveBeenCalledTimes(100);
});

test('a lone agent does not wait for a whole pool to be pinged', async () => {
	const server = await startServer();
	const lone = await mockAgent(server, {name: 'lone'});
	const pool = await Promise.all(Array.from({length: 60}, () => mockAgent(server)));
	(await tracking(server)).watch(() => [lone.address, pool[0].address]);
	await until(() => lone.asked.pings.length >= 2);
	expect(pool.some(({asked}) => asked.pings.length === 0)).toBe(true);
});
