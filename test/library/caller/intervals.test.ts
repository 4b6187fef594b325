import {expect, test} from 'vitest';
import {TrackedInstance} from '../../../source/library/caller/instance.js';
import {IntervalAsker} from '../../../source/library/caller/interval-asker.js';
import {lookUp, withMock} from '../../support/caller.js';
import {mockAgent} from '../../support/mock-agent.js';
import {startLimitedServer} from '../../support/secure-servers.js';
import {until} from '../../support/wait.js';

/** Instances that were found at time 0, once each has been asked about at 40 s. */
async function asked(nc, ...agents) {
	const asker = new IntervalAsker(nc);
	const instances = agents.map(agent => new TrackedInstance(agent, 0, 0));
	await until(() => {
		for (const instance of instances) asker.consider(instance, 40_000);
		return instances.every(({isIntervalOpen}) => !isIntervalOpen);
	});
	return instances;
}

const verdicts = (instance: TrackedInstance) => [50, 100, 200, 400].map(seconds => instance.judge(seconds * 1000));

test('an instance that has not beaten gets no verdict until its status endpoint gives the interval', async () => {
	const {nc, agent, mock} = await withMock({beats: false, intervalSeconds: 120});
	const fresh = new TrackedInstance(agent, 0, 0);
	expect([fresh.needsInterval(30_000), fresh.judge(100_000)]).toEqual([false, 'online']);
	const before = mock.nc.stats().inMsgs;
	for (const instance of await asked(nc, agent, {...agent, instanceId: 'twin'})) {
		expect([instance.beats, verdicts(instance)]).toEqual([[], ['online', 'online', 'late', 'offline']]);
	}

	expect(mock.nc.stats().inMsgs - before).toBe(1);
});

test('with no answer, the advised interval stands', async () => {
	const {nc, agent, mock} = await withMock({beats: false, intervalSeconds: 120});
	await mock.kill();
	expect((await asked(nc, agent)).map(verdicts)).toEqual([['late', 'offline', 'offline', 'offline']]);
});

test('a denial ends the asking', async () => {
	const {server, limited} = await startLimitedServer('publish: {deny: "agents.status.>"}');
	const nc = await limited();
	const agents = [];
	for (const name of ['a', 'b', 'c']) agents.push(await lookUp(nc, (await mockAgent(server, {name})).instanceId));
	const before = nc.stats().outMsgs;
	await asked(nc, ...agents);
	expect(nc.stats().outMsgs - before).toBe(1);
});

test.each(['deploy.now', '$SYS.status', 'status.>'])('a record cannot aim the request at %s', subject => {
	const agent = {metadata: {}, endpoints: [{name: 'status', subject}]};
	expect(new TrackedInstance(agent, 0, 0).needsInterval(40_000)).toBe(false);
});
