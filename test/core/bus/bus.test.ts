import {expect, test} from 'vitest';
import {Bus} from '../../../source/core/bus/bus.js';
import {resolveSettings} from '../../../source/library/connection/settings.js';
import {afterTest} from '../../support/cleanup.js';
import {mockAgent} from '../../support/mock-agent.js';
import {startProxy, startServer} from '../../support/nats.js';
import {until} from '../../support/wait.js';

test('a discovery that an outage cuts short does not count', async () => {
	const server = await startServer();
	const [proxy, mock] = await Promise.all([startProxy(server.port), mockAgent(server, {infoDelayMs: 1000})]);
	const bus = new Bus(resolveSettings({server: proxy.url, env: {}, noContext: true}), () => {});
	afterTest(() => bus.close());
	const opened = bus.open();
	await until(() => mock.asked.discoveries.length);
	proxy.cut();
	await opened;
	expect(bus.isDiscovered).toBe(false);
	proxy.mend();
	await until(() => bus.isDiscovered);
	expect(bus.connection.tracker.at(mock.address)).toHaveLength(1);
});
