import {expect, test} from 'vitest';
import {serverConfigOf} from '../../../source/core/trust/server-config.js';
import {KeyList} from '../../../source/library/index.js';
import {startServer} from '../../support/nats.js';
import {runCli} from '../../support/pty.js';
import {connectWith, newUser, temporaryFile} from '../../support/secure-servers.js';
import {startTeamServer} from '../../support/team-server.js';
import {until} from '../../support/wait.js';

const agent = 'review/ops/main';

/** Which of these the server lets a connection do. Each is `sub` or `pub`, and a subject. */
async function allowedOf(nc, violations: string[], attempts: string[]) {
	const from = violations.length;
	for (const attempt of [...attempts, 'pub the.end']) {
		const [verb, subject] = attempt.split(' ');
		if (verb === 'pub') nc.publish(subject);
		else nc.subscribe(subject, {queue: subject.includes('prompt') ? 'agents' : undefined, callback() {}});
	}

	await until(() => violations.slice(from).some(line => line.includes('"the.end"')));
	const isDenied = ([verb, subject]: string[]) =>
		violations
			.slice(from)
			.some(line => line.includes(`"${subject}"`) && line.includes(verb === 'pub' ? 'Publish' : 'Subscription'));
	return attempts.filter(attempt => !isDenied(attempt.split(' ')));
}

test("nobody may read another's replies, take another's requests or beat in another's name", async () => {
	const {connect, violations} = await startTeamServer({
		names: ['alice', 'bob', 'ci', agent, 'review'],
		groups: ['@askers ci'],
	});
	const others = [
		'sub >',
		'sub _INBOX.>',
		'sub _INBOX.alice.x',
		'sub agents.prompt.>',
		'sub agents.prompt.human.*.*',
		'sub agents.prompt.human.alice.laptop',
		'sub agents.prompt.review.ops.other',
		'sub agents.cancel.human.alice.laptop.x',
		'pub agents.hb.human.alice.laptop',
		'pub $JS.API.INFO',
	];
	const ofAgent = [`sub _INBOX.${agent}.x`, 'sub agents.prompt.review.ops.main', 'pub agents.hb.review.ops.main'];
	const ofBob = ['sub _INBOX.bob.x', 'sub agents.prompt.human.bob.laptop', 'pub agents.hb.human.bob.laptop'];
	const usesAgents = [
		'pub agents.prompt.review.ops.main',
		'pub $SRV.STATS.agents',
		'pub agents.cancel.review.ops.main.x',
	];
	const answers = ['sub $SRV.INFO.agents', 'pub _INBOX.ci.x', `pub _INBOX.${agent}.x`];
	const asks = ['pub agents.prompt.human.alice.laptop', 'pub _INBOX.alice.x'];
	const all = [...others, ...ofAgent, ...ofBob, ...usesAgents, ...answers, ...asks];
	const allowed = async name => allowedOf(await connect(name), violations, all);
	expect(await allowed('bob')).toEqual([...ofBob, ...usesAgents, ...answers, ...asks]);
	expect(await allowed('ci')).toEqual(asks);
	expect(await allowed(agent)).toEqual([...ofAgent, ...answers, ...asks]);
	expect(await allowed('review')).toEqual([...usesAgents, ...answers, ...asks]);
});

test('only official agents share an inbox, and only the agents that are marked may call agents', async () => {
	const [official, caller] = ['python/ops/main', 'planner/ops/main'];
	const {connect, violations, env} = await startTeamServer({
		names: ['alice', 'ci', agent, official, caller],
		groups: ['@askers ci', `@official-agents ${official}`, `@agent-callers ${caller}`],
	});
	const [shared, calls, traces] = ['sub _INBOX.agents.x', 'pub agents.prompt.review.ops.main', 'pub TRACE.edges'];
	const oversees = ['sub TRACE.edges', 'pub agents.cancel.review.ops.main.x'];
	const allowed = async name =>
		allowedOf(await connect(name), violations, [shared, calls, traces, ...oversees, 'sub _INBOX.>']);
	expect(await allowed('alice')).toEqual([calls, traces, ...oversees]);
	for (const name of ['ci', agent]) expect(await allowed(name)).toEqual([traces]);
	expect(await allowed(official)).toEqual([shared, traces]);
	expect(await allowed(caller)).toEqual([calls, traces]);
	expect((await runCli(['trust', '--server-config'], {env})).stderr).toContain(
		`each other's replies and questions: ${official}`,
	);
});

test('a key that is not in the list cannot log in, and a request may be 8 MB', async () => {
	const {server, connect} = await startTeamServer();
	await expect(connectWith({server: server.url, nkey: newUser().nkey})).rejects.toMatchObject({kind: 'unreachable'});
	await expect(connectWith({server: server.url})).rejects.toMatchObject({kind: 'unreachable'});
	expect((await connect('ci')).info?.max_payload).toBe(8 * 1024 * 1024);
});

test('a key with several names is one user, with the rights of them all, and odd names stay names', async () => {
	const [alice, odd] = [newUser(), newUser()];
	const name = 'zoë"]}\\#$x';
	const list = `claude-code/alice/shop ${alice.user}\nalice ${alice.user}\ndave -\n${name} ${odd.user}`;
	const violations = [];
	const onLog = line => line.includes('Violation') && violations.push(line);
	const {url} = await startServer(serverConfigOf(KeyList.parse(list)), {onLog});
	const hers = [
		'_INBOX.alice.x',
		'agents.prompt.human.alice.x',
		'agents.prompt.claude-code.alice.shop',
		'agents.prompt.cc.alice.shop',
	].map(subject => `sub ${subject}`);
	const nc = await connectWith({server: url, nkey: alice.nkey, inboxPrefix: '_INBOX.alice'});
	expect(await allowedOf(nc, violations, [...hers, 'sub agents.prompt.claude-code.alice.other'])).toEqual(hers);
	const theirs = await runCli(['whoami', '-s', url, '--nkey', odd.nkey, '--inbox-prefix', `_INBOX.${name}`]);
	expect(theirs.code, theirs.stderr).toBe(0);
});

test.each([
	['dave -', 'No key is trusted'],
	['alice.> KEY', 'cannot be part of a NATS subject'],
	['review/*/main KEY', 'cannot be part of a NATS subject'],
	['alice oops', 'Line 1'],
	['agents KEY\n@official-agents agents', 'under another name'],
])('the list "%s" gives an error, and output that no server starts with', async (list, problem) => {
	const file = temporaryFile(list.replace('KEY', newUser().user));
	const {code, stdout, stderr} = await runCli(['trust', '--server-config', '--trusted-keys', file]);
	expect([code, stderr]).toEqual([2, expect.stringContaining(problem)]);
	await expect(startServer(stdout)).rejects.toThrow('unknown field "failed"');
});

test('the command prints the configuration, and says what is amiss', async () => {
	const list = `alice ${newUser().user}\r\nci ${newUser().user}\r\n@askers ci\r\n@prod 2 of alice ci\r\n`;
	const run = (...args) => runCli(['trust', ...args, '--trusted-keys', temporaryFile(list)]);
	expect(await run('--server-config')).toEqual({
		code: 0,
		stdout: serverConfigOf(KeyList.parse(list)),
		stderr: 'ci is in @askers, so can take no requests, and cannot approve for @prod.\n',
	});
	const kept = await run('--server-config', '--kept');
	expect([kept.stdout.match(/STREAM\.CREATE/g)?.length, kept.stderr]).toEqual([
		1,
		expect.stringContaining('JetStream'),
	]);
	for (const args of [['--kept'], ['--server-config', 'bob', '-']])
		expect(await run(...args)).toMatchObject({code: 2, stdout: ''});
});
