import {expect, test} from 'vitest';
import {headerBlockBytes} from '../../../source/library/identity/sender-header.js';
import {
	type AgentServiceOptions,
	formatSender,
	type PromptHandler,
	prompt,
	SenderGate,
	SenderResolver,
	signSender,
	trustOf,
} from '../../../source/library/index.js';
import {follow, lookUp, track} from '../../support/caller.js';
import {byHand, host, promptSubject, rawPrompt, withHost} from '../../support/host.js';
import {startServer} from '../../support/nats.js';
import {connectWith, newUser, startNkeyServer} from '../../support/secure-servers.js';
import {until} from '../../support/wait.js';

const tellTrust: PromptHandler = (_envelope, stream) => stream.send(stream.sender.trust);

/** Alice hosts and Bob calls. */
async function withKeys(options: Partial<AgentServiceOptions> = {}, handler = tellTrust) {
	const {url, alice, bob} = await startNkeyServer({account: 'ACME'});
	const [hostNc, nc] = [
		await connectWith({server: url, nkey: alice.nkey}),
		await connectWith({server: url, nkey: bob.nkey}),
	];
	const {service} = await host(hostNc, options, handler);
	const unsigned = await connectWith({server: url, nkey: bob.nkey, senderIdentity: 'off'});
	return {alice, bob, hostNc, nc, unsigned, agent: await lookUp(nc, service.instanceId)};
}

test.concurrent('senders are always classified, and registering an identity is opt-in', async () => {
	const {nc, unsigned, agent, bob, hostNc} = await withKeys();
	expect([await (await prompt(nc, agent, 'hi')).text(), await (await prompt(unsigned, agent, 'hi')).text()]).toEqual([
		'verified',
		'unsigned',
	]);
	const claim = {'Agent-Sender': JSON.stringify({v: 1, account: 'ACME', user: bob.user})};
	expect(await rawPrompt(nc, 'hi', claim).done()).toContain('response claimed');

	const {get} = await track(nc);
	const {service} = await host(hostNc, {name: 'signed', identity: hostNc.identity});
	await until(() => get(service)?.signsBeats);
	expect([get(agent)?.trust, get(service)?.trust]).toEqual(['unsigned', 'verified']);
});

test.concurrent("an identity that is not the connection's, or cannot sign, fails start()", async () => {
	const {hostNc, alice, bob} = await withKeys();
	await expect(host(hostNc, {identity: {signer: bob.signer}})).rejects.toThrow('same seed');
	await expect(host(hostNc, {identity: {signer: alice.signer, name: 'two\nlines'}})).rejects.toThrow('one line');
	await expect(withHost({identity: {signer: bob.signer}})).rejects.toThrow('`account`');
});

test.concurrent('a signed endpoint refuses the unsigned on both sides, and status refuses no one', async () => {
	const asked: string[] = [];
	const acceptSender = async ({trust}) => !asked.push(trust);
	const {nc, unsigned, agent} = await withKeys({minSenderTrust: 'signed', acceptSender});
	await expect(prompt(unsigned, agent, 'hi')).rejects.toMatchObject({
		kind: 'invalid',
		message: expect.stringContaining('`senderIdentity`'),
	});
	expect(await rawPrompt(nc, 'hi').done()).toEqual(['401 signature required', 'end']);
	await expect((await prompt(nc, agent, 'hi')).text()).rejects.toMatchObject({code: 403});
	expect((await nc.request('agents.status.echo.me.main')).json()).toMatchObject({agent: 'echo'});
	expect(asked).toEqual(['verified']);
});

test.concurrent('a prompt is verified on arrival, before it queues, and only once', async () => {
	const {handler, at} = byHand();
	const {nc, bob} = await withKeys({}, handler);
	const header = {
		'Agent-Sender': signSender({signer: bob.signer, account: 'ACME'}, {sub: promptSubject, payload: Buffer.from('hi')}),
	};
	rawPrompt(nc, 'first');
	const queued = rawPrompt(nc, 'hi', header);
	expect(await rawPrompt(nc, 'hi', header).done()).toEqual(['401 sender rejected', 'end']);
	expect(queued.lines).toEqual(['ack']);
	(await at()).finish();
	expect((await at(1)).stream.sender).toMatchObject({trust: 'verified', id: {user: bob.user}});
});

test.concurrent('the header counts toward max_payload, to the byte, on both sides', async () => {
	const {nc, agent: found, bob} = await withKeys({maxPayload: 1024});
	// With no extension to opt in to, the text travels bare.
	const agent = {...found, prompt: {...found.prompt, extensions: []}};
	const sign = (text: string) =>
		signSender({signer: bob.signer, account: 'ACME'}, {sub: promptSubject, payload: Buffer.from(text)});
	const fits = 'x'.repeat(1024 - headerBlockBytes(sign('')));
	expect(await (await prompt(nc, agent, fits)).text()).toBe('verified');
	await expect(prompt(nc, agent, `${fits}x`)).rejects.toThrow('over the limit');
	expect((await rawPrompt(nc, `${fits}x`, {'Agent-Sender': sign(`${fits}x`)}).done())[0]).toMatch(/^400 /);
});

test.concurrent('a sender resolves to the agent whose registration verifies, not to a copy', async () => {
	const {nc, agent, unsigned} = await withKeys({}, async (_envelope, stream) =>
		stream.send(`${(await stream.sender.resolve())?.address}`),
	);
	const {service} = await host(nc, {agent: 'real', identity: nc.identity});
	const record = (await nc.request(`$SRV.INFO.agents.${service.instanceId}`)).json<{metadata: object}>();
	const copy = JSON.stringify({...record, id: 'copy', metadata: {...record.metadata, agent: 'a-copy'}});
	nc.subscribe('$SRV.INFO.agents', {callback: (_error, message) => void message.respond(copy)});
	const discoveries = nc.subscribe('$SRV.INFO.agents');
	const ask = async (from: typeof nc) => (await prompt(from, agent, 'hi')).text();
	expect([await ask(nc), await ask(nc), await ask(unsigned)]).toEqual(['real/me/main', 'real/me/main', 'undefined']);
	expect(discoveries.getReceived()).toBe(1);
});

test.concurrent('a resolver gives the record, and asks again once it is told to or its time is up', async () => {
	const {nc, hostNc, bob} = await withKeys();
	const [lasting, brief] = [new SenderResolver(hostNc), new SenderResolver(hostNc, {ttlMs: 0})];
	const both = () => Promise.all([lasting, brief].map(each => each.resolve(`ACME.${bob.user}`)));
	expect(await both()).toEqual([undefined, undefined]);
	const {instanceId} = (await host(nc, {agent: 'late', identity: nc.identity})).service;
	expect(await both()).toMatchObject([undefined, {instanceId}]);
	lasting.invalidate();
	expect(await lasting.resolve({account: 'ACME', user: bob.user})).toMatchObject({instanceId});
});

test.concurrent('resolveTtlMs sets how long a host relies on one discovery', async () => {
	const {nc, agent} = await withKeys({resolveTtlMs: 0}, (_envelope, stream) => stream.sender.resolve());
	const discoveries = nc.subscribe('$SRV.INFO.agents');
	for (const text of ['one', 'two']) await (await prompt(nc, agent, text)).text();
	expect(discoveries.getReceived()).toBe(2);
});

test.concurrent('an empty identity names the key without signing, or starts without one', async () => {
	const {agent, alice, hostNc} = await withKeys({identity: {}});
	expect([trustOf(agent), agent.metadata.id_sig, agent.prompt.extensions]).toEqual([
		'claimed',
		undefined,
		['cancel', 'checkpoint'],
	]);
	expect(agent.metadata).toMatchObject({user_nkey: alice.user, account: 'ACME'});
	await expect(host(hostNc, {identity: alice.signer})).rejects.toThrow('{signer}');
	const open = await withHost({identity: {}});
	expect([trustOf(open.agent), open.errors[0].message]).toEqual(['unsigned', expect.stringContaining('names no key')]);
});

async function twoAccounts() {
	const [hostUser, appUser] = [newUser(), newUser()];
	const server = await startServer(`accounts {
		HOST: {users: [{nkey: ${hostUser.user}}], exports: [
			{service: "agents.prompt.echo.me.*", response_type: stream}
			{service: "agents.prompt.tenant.*.main", response_type: stream, account_token_position: 4}
			{service: "gate.*.ask", account_token_position: 2}
			{service: "agents.*.*.shared.me.main", response_type: stream, account_token_position: 2}
			{service: "$SRV.>", response_type: stream}
			{service: "answers.>"}
			{stream: "agents.hb.>"}
		]}
		APP: {users: [{nkey: ${appUser.user}}], imports: [
			{service: {account: HOST, subject: "agents.prompt.echo.me.main"}, to: "partner.echo", share: true}
			{service: {account: HOST, subject: "agents.prompt.tenant.APP.main"}}
			{service: {account: HOST, subject: "gate.APP.ask"}, to: "gate.ask"}
			{service: {account: HOST, subject: "agents.APP.*.shared.me.main"}, to: "agents.*.shared.me.main"}
			{service: {account: HOST, subject: "$SRV.>"}}
			{service: {account: HOST, subject: "answers.>"}}
			{stream: {account: HOST, subject: "agents.hb.>"}, prefix: partner}
		]}
	}`);
	const hostNc = await connectWith({server: server.url, nkey: hostUser.nkey, inboxPrefix: 'answers'});
	return {hostNc, appUser, nc: await connectWith({server: server.url, nkey: appUser.nkey})};
}

test.concurrent('across accounts: signed beats under a prefix, a renamed import, a query and a reply', async () => {
	const {hostNc, nc, appUser} = await twoAccounts();
	const {handler, at} = byHand();
	const {get} = await track(nc, {heartbeatPrefix: 'partner'});
	const {service} = await host(
		hostNc,
		{identity: hostNc.identity, minSenderTrust: 'signed', operatorAttested: true},
		handler,
	);
	await until(() => get(service)?.signsBeats);
	const agent = await lookUp(nc, service.instanceId);
	const subject = 'partner.echo';
	await expect((await prompt(nc, agent, 'hi')).text()).rejects.toMatchObject({kind: 'unreachable'});
	await expect((await prompt(nc, agent, 'hi', {subject, sub: subject})).text()).rejects.toMatchObject({code: 401});

	const reply = follow(await prompt(nc, agent, 'hi', {subject}));
	const {stream} = await at();
	expect(stream.sender).toMatchObject({trust: 'verified', isAttested: true, id: {account: 'APP', user: appUser.user}});
	const answer = stream.ask('ok?');
	expect(await (await reply.query()).answer('yes')).toBe('sent');
	expect(await stream.probe()).toBe('sent');
	expect(await stream.deliver((await answer).prompt, {isFinal: true})).toBe('sent');
	expect([await reply.ended, reply.text()]).toEqual([undefined, 'yes']);
});

test.concurrent('across accounts: the token position must hold the account that signed', async () => {
	const {hostNc, nc, appUser} = await twoAccounts();
	const {service} = await host(hostNc, {agent: 'tenant', owner: 'APP', accountTokenPosition: 4}, tellTrust);
	const agent = await lookUp(nc, service.instanceId);
	expect(await (await prompt(nc, agent, 'hi')).text()).toBe('verified');
	await expect((await prompt(hostNc, agent, 'hi')).text()).rejects.toMatchObject({code: 401});

	// Here the import puts the token in, so the caller signs a subject without it.
	const requests = hostNc.subscribe('gate.*.ask')[Symbol.asyncIterator]();
	await hostNc.flush();
	const stream = await prompt(nc, agent, 'hi', {subject: 'gate.ask', sub: 'gate.ask'});
	const sender = await new SenderGate({accountTokenPosition: 2}).admit((await requests.next()).value);
	expect(sender).toMatchObject({trust: 'verified', id: {user: appUser.user}});
	stream.stop();
});

test.concurrent('across accounts: a host hears the subject into which an import puts the account', async () => {
	const {hostNc, nc, appUser} = await twoAccounts();
	const options = {agent: 'shared', identity: hostNc.identity, accountTokenPosition: 2, operatorAttested: true};
	const {service} = await host(hostNc, options, async (_envelope, stream) => {
		await stream.send(`${formatSender(stream.sender)} ${(await stream.ask('ok?')).prompt}`);
	});
	const agent = await lookUp(nc, service.instanceId);
	const reply = follow(await prompt(nc, agent, 'hi'), {answer: 'yes'});
	expect([await reply.ended, reply.text()]).toEqual([undefined, `APP.${appUser.user} (verified) yes`]);
	expect([trustOf(agent), reply.stream.receipt.claims.subject]).toEqual(['verified', 'agents.prompt.shared.me.main']);
	expect((await nc.request('agents.status.shared.me.main')).json()).toMatchObject({agent: 'shared'});

	const identity = {signer: appUser.signer, account: 'HOST'};
	const forged = signSender(identity, {sub: agent.prompt.subject, payload: Buffer.from('hi')});
	expect((await rawPrompt(nc, 'hi', {'Agent-Sender': forged}, agent.prompt.subject).done())[0]).toMatch(/^401/);
	service.setPaused(true);
	await hostNc.flush();
	await expect((await prompt(nc, agent, 'hi', {idleTimeoutMs: 500})).text()).rejects.toThrow(/no responders|stalled/);
});
