import path from 'node:path';
import {expect, test} from 'vitest';
import {root} from '../../../scripts/root.js';
import {fleetLogins, startFleet} from '../../../source/cli/demo/fleet.js';
import {startPrivateBus} from '../../../source/cli/nats-server/private-bus.js';
import {listSessions, spawnSession, stopSession} from '../../../source/core/bus/controller.js';
import {discover, trustOf} from '../../../source/library/index.js';
import {decodeActivity} from '../../../source/library/protocol/activity.js';
import {lookUpAddress, talk} from '../../support/caller.js';
import {afterTest} from '../../support/cleanup.js';
import {host} from '../../support/host.js';
import {connectWith} from '../../support/secure-servers.js';

async function start(speed = 20) {
	const bus = await startPrivateBus(process.env.AGENT_CONSOLE_NATS_SERVER ?? '', ['person', ...fleetLogins]);
	afterTest(bus.stop);
	const errors: unknown[] = [];
	const fleet = await startFleet({
		loginOf: bus.loginOf,
		keys: `you ${bus.keyOf('person')}`,
		command: [process.execPath, path.join(root, 'dist/cli.js')],
		onDecided() {},
		speed,
		onError: error => errors.push(error),
	});
	afterTest(async () => {
		await fleet.stop();
		expect(errors).toEqual([]);
	});
	return connectWith(bus.loginOf('person'));
}

test('every agent says that it is scripted, and all but one prove a key of their own', async () => {
	const agents = await discover(await start(1));
	expect(agents.map(agent => `${agent.address} ${trustOf(agent)}`)).toEqual([
		'cleaner/scripted/build verified',
		'controller/scripted/control verified',
		'deployer/scripted/release verified',
		'flaky/scripted/worker unsigned',
		'writer/scripted/report verified',
	]);
	expect(new Set(agents.map(agent => agent.metadata.user_nkey)).size).toBe(5);
	for (const {description} of agents) expect(description).toMatch(/^Scripted/);
});

test('the writer streams markdown, tool calls, a cost and a file', async () => {
	const nc = await start();
	const {text, statuses, responses, error} = await talk(nc, await lookUpAddress(nc, 'writer/scripted/report'), 'go');
	expect(error).toBeUndefined();
	for (const mark of [/^# /m, /^1\. /m, /^> /m, /^\|---/m, /^```ts/m, /\]\(https:/]) expect(text).toMatch(mark);
	expect(statuses.map(status => decodeActivity(status).type).join()).toBe(
		'tool_use,tool_result,tool_use,tool_result,cost',
	);
	expect(responses.flatMap(each => each.attachments)).toMatchObject([{filename: 'waits.csv'}]);
});

test('the cleaner takes only a plain yes', async () => {
	const nc = await start();
	const agent = await lookUpAddress(nc, 'cleaner/scripted/build');
	const answers = {y: true, ' YES ': true, no: false, ok: false, 'yes, later': false};
	for (const [answer, isAllowed] of Object.entries(answers)) {
		const {text, questions, statuses} = await talk(nc, agent, 'clean up', answer);
		expect(questions).toEqual([expect.stringContaining('rm -rf')]);
		expect(text).toContain(isAllowed ? 'pretended to run it' : 'ran nothing');
		expect(statuses).toHaveLength(isAllowed ? 2 : 0);
	}
});

test('the flaky worker dies and returns as a new instance', async () => {
	const nc = await start(100);
	const instances = new Set<string>();
	nc.subscribe('agents.hb.flaky.scripted.worker', {
		callback: (_error, message) => void instances.add(message.json<{instance_id: string}>().instance_id),
	});
	await expect.poll(() => instances.size).toBeGreaterThanOrEqual(2);
	const [first] = instances;
	await expect(nc.request(`$SRV.PING.agents.${first}`)).rejects.toThrow(/no responders/i);
});

test('the deployer starts a release only once it is approved, and verify accepts the receipt', async () => {
	const nc = await start();
	const decisions = ['reject', 'approve', 'approve'];
	const diffs = [];
	await host(nc, {agent: 'human', owner: 'you', name: 'demo', identity: nc.identity}, ({attachments}, stream) => {
		diffs.push(Buffer.from(attachments[0].content).toString());
		return stream.decide(decisions.shift());
	});
	const agent = await lookUpAddress(nc, 'deployer/scripted/release');
	const releases = async () => (await discover(nc)).filter(each => each.agent === 'api').map(({name}) => name);

	expect((await talk(nc, agent, 'ship')).text).toContain('nothing changed');
	expect(await releases()).toEqual([]);
	expect((await talk(nc, agent, 'ship')).text).toMatch(/\$ agent-console verify .*Deploy release 2.*\napproved/s);
	expect(await releases()).toEqual(['release-2']);
	await talk(nc, agent, 'ship');
	expect(await releases()).toEqual(['release-3']);
	expect(diffs.map(diff => /^\+release: (\d)/m.exec(diff)[1])).toEqual(['2', '2', '3']);
});

test('the controller spawns, lists and stops real agents', async () => {
	const nc = await start();
	const controller = await lookUpAddress(nc, 'controller/scripted/control');
	const spawned = await spawnSession(nc, controller, {cwd: '/app', session_id: 'one'});
	const child = await lookUpAddress(nc, 'controller/scripted/one');
	expect(spawned).toMatchObject({subject: child.prompt?.subject, instance_id: child.instanceId, max_lifetime_s: 1800});
	expect(child.metadata).toMatchObject({role: 'session', cwd: '/app'});
	expect((await talk(nc, child, 'hello')).text).toContain('5 characters');
	expect(await listSessions(nc, controller)).toMatchObject([{session_id: 'one', active_request: false}]);

	await stopSession(nc, controller, 'one');
	expect((await talk(nc, child, 'hello')).error).toMatchObject({kind: 'unreachable'});
	await spawnSession(nc, controller, {cwd: '/app', max_lifetime_s: 1});
	await expect.poll(() => listSessions(nc, controller)).toEqual([]);
});

test('the controller refuses with the codes that real ones use', async () => {
	const nc = await start();
	const controller = await lookUpAddress(nc, 'controller/scripted/control');
	await spawnSession(nc, controller, {cwd: '.', session_id: 'one'});
	const refusals = [
		[400, {}],
		[400, {cwd: '.', session_id: 'A.b'}],
		[400, {cwd: '.', max_lifetime_s: -1}],
		[409, {cwd: '.', session_id: 'one'}],
		[409, {cwd: '.', session_id: 'control'}],
	] as const;
	for (const [code, request] of refusals)
		await expect(spawnSession(nc, controller, request)).rejects.toMatchObject({code});
	await expect(stopSession(nc, controller, 'two')).rejects.toMatchObject({code: 404});
});
