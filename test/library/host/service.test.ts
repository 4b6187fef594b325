import {expect, test} from 'vitest';
import {AgentService, type AgentServiceOptions, RequestRejectedError} from '../../../source/library/index.js';
import {byHand, echo, echoNames, host, withHost} from '../../support/host.js';
import {startServer} from '../../support/nats.js';
import {connectWith, startLimitedServer} from '../../support/secure-servers.js';
import {letPass, until} from '../../support/wait.js';

const endpoint = {name: 'extra', subject: 'tools.extra', handler: () => 'ok'};

test.each([
	{name: 'a.b'},
	{owner: '$x'},
	{agent: ''},
	{version: '1'},
	{extraMetadata: {count: 1}},
	{heartbeatSeconds: 0.5},
	{maxConcurrentPrompts: 0},
	{promptTimeoutMs: 2 ** 31},
	{minSenderTrust: 'verified'},
	{min_sender_trust: 'signed'},
	{extraEndpoints: [{...endpoint, name: 'status'}]},
	{extraEndpoints: [endpoint, endpoint]},
	{extraEndpoints: [{...endpoint, maxConcurrent: 0}]},
	{interceptors: [{aroundRequest() {}}]},
	{interceptors: () => {}},
	{acceptSender: ['alice']},
	{heartbeatExtras: {load: 1}},
	{extraEndpoints: [{...endpoint, subject: 'a b'}]},
	{extraEndpoints: [{...endpoint, handler: undefined}]},
	{extraEndpoints: [{...endpoint, metadata: {count: 1}}]},
])('the constructor refuses %j', options => {
	const construct = () => new AgentService({...echoNames, ...options} as unknown as AgentServiceOptions);
	expect(construct).toThrow(expect.objectContaining({kind: 'invalid'}));
});

test.concurrent('the registration follows the protocol, whose keys win over extras', async () => {
	const extraMetadata = {team: 'ops', agent: 'other', protocol_version: '9', user_nkey: 'U', id_sig: 's'};
	const extraEndpoints = [
		{...endpoint, queue: 'tools', metadata: {a: 'b'}},
		{...endpoint, name: 'plain'},
	];
	const {agent} = await withHost({subjectToken: 'e', session: 's', extraMetadata, extraEndpoints});
	expect(agent.metadata).toEqual({team: 'ops', agent: 'echo', owner: 'me', session: 's', protocol_version: '0.3'});
	const metadata = {
		max_payload: '1MB',
		attachments_ok: 'true',
		min_sender_trust: 'any',
		extensions: 'cancel,checkpoint',
	};
	expect(agent.endpoints).toEqual([
		{name: 'prompt', subject: 'agents.prompt.e.me.main', queueGroup: 'agents', metadata},
		{name: 'status', subject: 'agents.status.e.me.main', queueGroup: 'agents', metadata: {}},
		{name: 'extra', subject: 'tools.extra', queueGroup: 'tools', metadata: {a: 'b'}},
		{name: 'plain', subject: 'tools.extra', queueGroup: 'q', metadata: {}},
	]);
});

test.concurrent('it answers as soon as start() returns, and beats at once and then on time', async () => {
	const server = await startServer();
	const nc = await connectWith({server: server.url});
	const beats: object[] = [];
	nc.subscribe('agents.hb.echo.me.main', {callback: (_error, message) => void beats.push(message.json())});
	await nc.flush();
	let count = 0;
	const options = {heartbeatSeconds: 1, heartbeatExtras: () => ({count: count++})};
	const {service} = await host(await connectWith({server: server.url}), options);
	const status = (await nc.request('agents.status.echo.me.main', 'ignored')).json();
	const fields = {
		agent: 'echo',
		owner: 'me',
		instance_id: service.instanceId,
		interval_s: 1,
		ts: expect.stringMatching(/Z$/),
	};
	await until(() => beats[1]);
	expect([beats[0], status, beats[1]]).toEqual([0, 1, 2].map(count => ({...fields, count})));
	await expect(service.start()).rejects.toThrow('starts once');
});

test.concurrent('bad heartbeat extras cost the extras, never the beat', async () => {
	let read: () => unknown = () => ({});
	const {service, nc, errors} = await withHost({heartbeatExtras: () => read() as {ok: 1}});
	const beats = nc.subscribe('agents.hb.>')[Symbol.asyncIterator]();
	await nc.flush();
	const values = [
		{ts: 'x'},
		{n: 1n},
		{f() {}},
		{n: Number.NaN},
		{toJSON: () => 1},
		{big: 'x'.repeat(20_000)},
		[1],
		Promise.resolve({}),
	];
	for (read of [() => JSON.parse(''), ...values.map(value => () => value)]) {
		service.beat();
		expect(Object.keys((await beats.next()).value.json())).toEqual([
			'agent',
			'owner',
			'instance_id',
			'interval_s',
			'ts',
		]);
	}

	expect(errors).toHaveLength(values.length + 1);
});

test.concurrent('an extra endpoint replies once, and hides its exceptions', async () => {
	async function handler({subject}: {subject: string}) {
		if (subject === 'tools.refuse') throw new RequestRejectedError(404, 'none');
		if (subject === 'tools.throw') throw new Error('secret');
		return subject === 'tools.big' ? 'x'.repeat(5000) : subject;
	}

	const {nc} = await withHost(
		{extraEndpoints: [{name: 'tools', subject: 'tools.*', handler}]},
		echo,
		'max_payload: 2048',
	);
	const replies = await Promise.all(
		['ok', 'refuse', 'throw', 'big'].map(name => nc.request(`tools.${name}`, '', {timeout: 9000})),
	);
	expect(replies.map(reply => reply.headers?.get('Nats-Service-Error') ?? reply.string())).toEqual([
		'tools.ok',
		'none',
		'internal error',
		'internal error',
	]);
});

test.concurrent.each([undefined, 2])(
	'an extra endpoint runs requests in turn, with maxConcurrent %s',
	async maxConcurrent => {
		let [running, most] = [0, 0];
		const finish = [];
		async function handler({data}) {
			most = Math.max(most, ++running);
			await new Promise(resolve => finish.push(resolve));
			running--;
			if (data.length === 0) throw new RequestRejectedError(400, 'empty');
			return data;
		}

		const {nc} = await withHost({extraEndpoints: [{...endpoint, handler, maxConcurrent}]});
		const replies = ['', 'b', 'c'].map(text => nc.request(endpoint.subject, text, {timeout: 20_000}));
		// The status comes back behind them, so all three have arrived.
		await nc.request('agents.status.echo.me.main', '', {timeout: 20_000});
		for (const _ of replies) (await until(() => finish.shift()))();
		expect((await Promise.all(replies)).slice(1).map(reply => reply.string())).toEqual(['b', 'c']);
		expect(most).toBe(maxConcurrent ?? 1);
	},
);

test.concurrent('the statistics count each request, each error and the real handler time', async () => {
	const {nc, raw} = await withHost({}, async ({prompt}) => {
		await letPass(60);
		if (prompt === 'fail') throw new Error('secret');
	});
	for (const payload of ['ok', 'fail', '{']) await raw(payload).done();
	const [stats] = (await nc.request('$SRV.STATS.agents')).json<{endpoints: {processing_time: number}[]}>().endpoints;
	expect(stats).toMatchObject({name: 'prompt', num_requests: 3, num_errors: 2, last_error: 'error 400'});
	expect(stats.processing_time).toBeGreaterThan(100e6);
});

for (const permissions of [
	'subscribe: {deny: "agents.prompt.>"}',
	'subscribe: {deny: "$SRV.>"}',
	'publish: {deny: "agents.hb.>"}',
]) {
	test.concurrent(`start() fails under ${permissions}, and leaves nothing behind`, async () => {
		const {server, limited} = await startLimitedServer(permissions);
		await expect(host(await limited())).rejects.toThrow(/^Permission denied.*allow it\.$/);
		const nc = await connectWith({server: server.url});
		await until(() =>
			nc.request('agents.status.echo.me.main').then(
				() => false,
				error => error.isNoResponders(),
			),
		);
	});
}

test.concurrent('start() fails with no handler, too big a registration or a closed connection', async () => {
	const nc = await connectWith({server: (await startServer('max_payload: 2048')).url});
	await expect(new AgentService({nc, ...echoNames}).start()).rejects.toThrow('onPrompt');
	await expect(host(nc, {description: 'x'.repeat(3000)})).rejects.toThrow('max_payload');
	await nc.close();
	await expect(host(nc)).rejects.toMatchObject({kind: 'unreachable'});
});

for (const method of ['close', 'drain'] as const) {
	test.concurrent(`${method}() on the connection aborts handlers, and is no fault`, async () => {
		const {handler, at} = byHand();
		const {raw, hostNc, errors} = await withHost({}, handler);
		raw();
		const {stream} = await at();
		await hostNc[method]();
		await until(() => stream.signal.aborted);
		expect(errors).toEqual([]);
	});
}
