import {expect, test} from 'vitest';
import {newUserSeed} from '../../source/library/identity/keys.js';
import {registrationMetadata} from '../../source/library/identity/registration.js';
import {ask, openChat, startChat} from '../support/chat.js';
import {cliOn} from '../support/cli.js';
import {consoleOn, send, stored} from '../support/console.js';
import {host} from '../support/host.js';
import {askHost, callerOn, startHostingConsole} from '../support/hosting-console.js';
import {mockAgent} from '../support/mock-agent.js';
import {startServer} from '../support/nats.js';
import {startConsole} from '../support/pty.js';
import {connectWith, newUser, startNkeyServer, temporaryFile} from '../support/secure-servers.js';

const replying = (server, options) => mockAgent(server, {onRequest: request => request.end('got it'), ...options});

test.concurrent('an address means its standard subject, however late that answers', async () => {
	const server = await startServer();
	const other = await replying(server, {promptSubject: 'staging.inbox', metadata: {session: 'main'}});
	const standard = await replying(server, {infoDelayMs: 300});
	await cliOn(server).run(['prompt', standard.address, 'by script']);
	const ui = await openChat(server, standard);
	send(ui, 'by console');
	await ui.waitFor('got it');
	await cliOn(server).run(['prompt', 'staging.inbox', 'by subject']);
	expect([standard.prompts(), other.prompts()]).toEqual([['by script', 'by console'], ['by subject']]);
});

test.concurrent('with several subjects and no standard one, neither face sends', async () => {
	const server = await startServer();
	const agents = await Promise.all(
		['a.inbox', 'b.inbox'].map(promptSubject => replying(server, {promptSubject, metadata: {session: 'main'}})),
	);
	const result = await cliOn(server).run(['prompt', agents[0].address, 'hi']);
	expect(result).toMatchObject({code: 2, stderr: expect.stringContaining('  a.inbox\n  b.inbox')});
	const ui = await openChat(server, agents[0]);
	send(ui, 'still here');
	await ui.waitFor(/> still here.*a\.inbox\s+b\.inbox/s);
	expect(agents.flatMap(agent => agent.prompts())).toEqual([]);
});

test.concurrent.each([
	['worker/ops/py', 'worker/ops/py', {agent: 'worker', promptSubject: 'carol.inbox'}],
	['claude-code/ops/py', 'cc/ops/py', {agent: 'cc', promptSubject: 'carol.inbox'}],
	['ops', 'human/ops/py', {agent: 'other', promptSubject: 'agents.prompt.human.carol.py'}],
])('with a key for %s, a prompt to %s goes to no other subject', async (name, target, record) => {
	const server = await startServer();
	const {user} = newUser();
	const env = {AGENT_CONSOLE_TRUSTED_KEYS: temporaryFile(`${name} ${user}`)};
	const carol = await replying(server, {
		...record,
		owner: 'ops',
		metadata: {session: 'py', user_nkey: user, account: '$G'},
	});
	const result = await cliOn(server).run(['prompt', target, 'the password is swordfish'], {env});
	expect(result).toMatchObject({code: 3, stderr: expect.stringContaining('without the signature of the key')});
	expect(carol.prompts()).toEqual([]);
});

test.concurrent('a listed key may register its address on another subject, whoever else does too', async () => {
	const server = await startServer();
	const {user, signer} = newUser();
	const record = {agent: 'worker', owner: 'ops', promptSubject: 'worker.inbox'};
	await replying(server, {
		...record,
		metadata: {session: 'py', ...registrationMetadata({signer, account: '$G'}, record)},
	});
	const carol = await replying(server, {...record, promptSubject: 'carol.inbox', metadata: {session: 'py'}});
	const env = {AGENT_CONSOLE_TRUSTED_KEYS: temporaryFile(`worker/ops/py ${user}`)};
	expect(await cliOn(server).run(['prompt', 'worker/ops/py', 'hi'], {env})).toMatchObject({code: 0});
	expect(carol.prompts()).toEqual([]);
});

test.concurrent.each(['before', 'after'])(
	'a filter that matches two agents started %s the console opens neither',
	async when => {
		const server = await startServer();
		const startBoth = () =>
			Promise.all([mockAgent(server, {name: 'api'}), mockAgent(server, {name: 'api-2', infoDelayMs: 300})]);
		if (when === 'before') await startBoth();
		const ui = consoleOn(server, ['api']);
		if (when === 'after') await ui.waitFor('No agent matches this target yet').then(startBoth);
		await ui.waitFor('2 agents match api. Pick one.');
		expect(ui.raw()).not.toContain('No messages yet');
	},
);

test.concurrent('keys meant for a request that has lapsed reach neither the open chat nor another request', async () => {
	const {server, agent, ui} = await startChat({isHosting: true});
	const leaver = await mockAgent(server, {name: 'leaver'});
	askHost(leaver, 'Deploy?');
	await ui.waitFor('1 waiting');
	const {answers} = askHost(agent, 'Drop the database?');
	await ui.waitFor('2 waiting');
	await leaver.kill();
	await ui.waitFor('caller left');
	ui.press('ctrl+o');
	send(ui, 'yes');
	await ui.waitFor('This request is over (caller left)');
	expect([agent.prompts(), answers]).toEqual([[], []]);
});

test.concurrent('after a Ctrl+O that finds nothing, keys go nowhere until Esc', async () => {
	const {agent, ui} = await startChat();
	ui.press('ctrl+o');
	send(ui, 'yes');
	send(ui, ' really');
	await ui.waitFor('not sent> yes really');
	ui.press('escape');
	expect((await ask(ui, agent, 'a prompt')).payload).toBe('a prompt');
});

test.concurrent('a recalled prompt is the original, and a masked one is never sent', async () => {
	const {server, agent, ui} = await startChat();
	const protein = 'SUAKLVEGGGSLRLSCAASGFTFSSYAMSWVRQAPGKGLEWVSAISGSGGSTYYADSV';
	const secret = `use ${newUserSeed()}`;
	for (const text of [protein, secret]) {
		(await ask(ui, agent, text)).end(`first ${text.length}`);
		await ui.waitFor(new RegExp(`first ${text.length}.*took`, 's'));
		ui.press('up', 'enter');
		const again = await agent.nextRequest();
		expect(again.payload).toBe(text);
		again.end(`second ${text.length}`);
		await ui.waitFor(new RegExp(`second ${text.length}.*took`, 's'));
	}

	ui.type(secret);
	await ui.waitFor('> use ••••');
	ui.signal('SIGTERM');
	await ui.exited;
	expect(stored(ui.home)).toContain(protein);
	expect(stored(ui.home)).not.toContain(secret);

	const next = await openChat(server, agent, {env: {HOME: ui.home}});
	next.press('enter');
	await next.waitFor('Nothing was sent: ‹NKEY seed hidden›');
	next.press('ctrl+c', 'up', 'enter');
	expect((await agent.nextRequest()).payload).toBe(protein);
});

test.concurrent('a signed sender is named from the fleet already tracked, with no new discovery', async () => {
	const {server, alice, bob} = await startNkeyServer();
	const nc = await connectWith({server: server.url, nkey: bob.nkey});
	await host(nc, {identity: nc.identity});
	const ui = await startHostingConsole(server, ['--nkey', alice.nkey]);
	await ui.waitFor('2 online');
	const caller = await callerOn(server, {nkey: bob.nkey});
	const discoveries = nc.subscribe('$SRV.INFO.agents');
	await nc.flush();
	void caller.ask('Deploy?').catch(() => {});
	await ui.waitFor(/\? echo\/me\/main +verified/);
	await nc.flush();
	expect(discoveries.getReceived()).toBe(0);
});

test.concurrent('the header names the server in use, not a context that was overridden', async () => {
	const [staging, other] = [await startServer(), await startServer()];
	const context = temporaryFile(JSON.stringify({url: staging.url}), 'staging.json');
	await startConsole({args: ['--context', context]}).waitFor('staging · connected');
	await startConsole({args: ['--context', context], env: {NATS_URL: other.url}}).waitFor(`:${other.port} · connected`);
});
