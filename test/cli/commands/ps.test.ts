import {expect, test} from 'vitest';
import {listeningOf} from '../../../source/cli/arguments/commands/watch.js';
import {cliOn, hostile, jsonLines, liveControl} from '../../support/cli.js';
import {byHand, withHost} from '../../support/host.js';
import {mockAgent} from '../../support/mock-agent.js';
import {startServer} from '../../support/nats.js';
import {startOperators} from '../../support/operating.js';
import {startLimitedServer} from '../../support/secure-servers.js';
import {countingAgent, startExporter} from '../../support/stats.js';
import {eventually, until} from '../../support/wait.js';

const data = (calls, fields = {}) => ({data: {running: calls.length, waiting: 0, queued: 0, calls, ...fields}});
const silentFor = (silent_s, id = 'abcd') => ({id, state: 'running', age_s: silent_s, silent_s});

test('ps shows who runs and who waits, and --stuck-after overrides the host', async () => {
	const team = await startOperators();
	const {service} = await team.host();
	for (const name of ['alice', 'bob']) await team.send(name);
	const [first, second] = service.workload.calls.map(({id}) => id);
	const [table, json, other] = await Promise.all([
		team.run('guest', 'ps'),
		team.run('guest', 'ps', 'echo', '--json', '--stuck-after', '1ms'),
		team.run('guest', 'ps', 'other', '--json'),
	]);
	expect(table).toMatchObject({code: 0, stderr: ''});
	expect(
		table.stdout
			.replace(/\b\d+s/g, '1s')
			.split(/\s+/)
			.join(' '),
	).toBe(
		`ID ADDRESS FROM STATE AGE SILENT ${first} echo/me/main alice running 1s 1s ${second} echo/me/main bob queued 1s - `,
	);
	const common = {address: 'echo/me/main', instanceId: service.instanceId, seconds: expect.any(Number)};
	const {alice, bob} = team.users;
	expect(JSON.parse(json.stdout)).toEqual([
		{...common, id: first, from: alice.user, fromName: 'alice', state: 'stuck', silentSeconds: expect.any(Number)},
		{...common, id: second, from: bob.user, fromName: 'bob', state: 'queued', silentSeconds: null},
	]);
	expect(other).toMatchObject({code: 0, stdout: '[]\n', stderr: expect.stringContaining('No address matches')});
});

test('ps shows nothing that it does not know: wrong types, huge lists and control characters', async () => {
	const server = await startServer();
	const many = count => Array.from({length: count}, (_, number) => ({id: `id${number}00`, state: 'running'}));
	const odd = [null, 7, [], {id: hostile, state: 'running'}, {id: 'abcd', state: hostile}];
	const reports = {
		wrong: data([silentFor(1)], {running: '1'}),
		text: {data: hostile},
		huge: data(many(5000)),
		long: data(many(1000)),
		odd: data([...odd, {id: 'good', state: 'running', from: hostile, age_s: -1, silent_s: 1e308}], {running: 1}),
	};
	for (const [name, report] of Object.entries(reports)) await countingAgent(server, report, {name});
	await countingAgent(server, data([silentFor(1)]), {name: 'x', metadata: {owner: `evil${hostile}`}});
	await countingAgent(server, data([silentFor(9999, 'inbox')]), {agent: 'human'});
	await mockAgent(server, {name: 'mute'});
	const [table, json] = await Promise.all([cliOn(server).run(['ps']), cliOn(server).run(['ps', '--json'])]);
	expect(table.stdout + table.stderr + json.stdout).not.toMatch(liveControl);
	expect(table.stdout).toMatch(/^good +mock\/alice\/odd +unverified +running +- +-$/m);
	expect(table.stdout).toMatch(/^inbox .* running /m);
	expect(table.stderr).toMatch(/^950 more prompts .*\n4 agents do not report their prompts.\n$/);
	const rows = JSON.parse(json.stdout);
	expect(rows).toHaveLength(53);
	expect(rows.find(({id}) => id === 'good')).toMatchObject({from: null, seconds: null, silentSeconds: null});
});

test('bare health fails for an agent that is stuck or has failed five in a row, but never for a person', async () => {
	const server = await startServer();
	const queued = {id: 'next', state: 'queued', age_s: 540};
	await countingAgent(server, data([silentFor(720), queued], {running: 1, queued: 40}), {name: 'hung'});
	await countingAgent(server, data([], {running: 1, longest_silent_s: 601}), {name: 'unlisted'});
	await countingAgent(server, {...data([], {failures_in_a_row: 5}), last_error: hostile}, {name: 'broken'});
	await countingAgent(server, data([silentFor(720)], {failures_in_a_row: 4, stuck_after_s: 721}), {name: 'slow'});
	await countingAgent(server, data([silentFor(9999)], {failures_in_a_row: 9}), {agent: 'human'});
	const run = (...args) => cliOn(server).run(['health', ...args]);
	const [bare, json, slow, person, lenient, presence] = await Promise.all([
		run(),
		run('slow', '--stuck-after', '12m', '--json'),
		run('slow'),
		run('human', '--stuck-after', '1s'),
		run('hung', '--stuck-after', '1h'),
		run('--presence-only'),
	]);
	expect([bare.code, ...bare.stdout.trimEnd().split('\n')]).toEqual([
		1,
		expect.stringMatching(/^mock\/alice\/broken failed its last 5 prompts. Last error: ␛/),
		'mock/alice/hung is stuck: prompt abcd (unverified) has sent nothing for 12m. Queued behind it: 40 (unverified), for up to 9m.',
		'mock/alice/unlisted is stuck: a prompt has sent nothing for 10m.',
	]);
	expect(JSON.parse(json.stdout).reasons).toMatchObject([{type: 'stuck', ids: ['abcd'], silentSeconds: 720}]);
	expect(slow.stdout).toBe('Healthy: 1 instance answered. None is stuck or has failed 5 in a row.\n');
	expect([slow.code, person.code, lenient.code]).toEqual([0, 0, 0]);
	expect(presence).toMatchObject({code: 0, stdout: 'Healthy: 5 instances answered.\n'});
});

test('where statistics are denied, bare health says what it left out, and the rest exit 3', async () => {
	const {server, asLimited} = await startLimitedServer('publish: {deny: "$SRV.STATS.>"}');
	await mockAgent(server);
	const commands = [['health'], ['health', '--stuck-after', '1m'], ['ps'], ['cancel', 'abcd']];
	const results = await Promise.all(commands.map(args => cliOn(server).run([...args, ...asLimited])));
	expect(results.map(({code}) => code)).toEqual([0, 3, 3, 3]);
	expect(results[0]).toMatchObject({
		stdout: 'Healthy: 1 instance answered. 1 agent could not be judged, with no report of stuck or failing prompts.\n',
		stderr: expect.stringMatching(/may not publish/),
	});
});

test('watch and its metrics follow a prompt that gets stuck, and then ends', async () => {
	const {handler, at} = byHand();
	const {server, raw, service} = await withHost({stuckAfterMs: 1}, handler);
	const replies = [raw(), raw()];
	await until(() => service.workload.queued === 1);
	const {watch, scrape} = await startExporter(cliOn(server), ['--json']);
	const events = () => jsonLines(watch.stdout()).map(({event}) => event);
	const gauges = async () =>
		Object.fromEntries(
			[...(await scrape()).matchAll(/^agent_(\w+)\{.*\} (.*)$/gm)].map(([, name, n]) => [name, Number(n)]),
		);
	await expect.poll(events).toEqual(['online', 'stuck']);
	expect(await gauges()).toMatchObject({prompts_running: 1, prompts_waiting: 0, prompts_queued: 1, stuck: 1});
	expect((await gauges()).oldest_prompt_age_seconds).toBeGreaterThan(0.4);

	for (const index of [0, 1]) (await at(index)).finish();
	await replies[1].done();
	await eventually(() => expect(events()).toEqual(['online', 'stuck', 'unstuck']));
	expect(await gauges()).toMatchObject({prompts_running: 0, prompts_queued: 0, oldest_prompt_age_seconds: 0, stuck: 0});
});

test('--metrics with a bare port is loopback, and with a colon before it every interface', () => {
	expect(['9464', ':9464', '0.0.0.0:9464', '[::1]:9464'].map(listeningOf)).toEqual(
		['127.0.0.1', undefined, '0.0.0.0', '::1'].map(host => ({host, port: 9464})),
	);
});
