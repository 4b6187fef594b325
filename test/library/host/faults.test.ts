import {connect} from '@nats-io/transport-node';
import {expect, test} from 'vitest';
import {ConnectionState} from '../../../source/library/connection/state.js';
import {discover, prompt} from '../../../source/library/index.js';
import {lookUp} from '../../support/caller.js';
import {afterTest} from '../../support/cleanup.js';
import {byHand, host, rawPrompt} from '../../support/host.js';
import {startServer} from '../../support/nats.js';
import {connectWith, startLimitedServer, startOperatorServer} from '../../support/secure-servers.js';
import {until} from '../../support/wait.js';

const soon = () => Math.floor(Date.now() / 1000) + 3;

test.concurrent("a reply that is denied is reported once for each prefix, and another's denial never", async () => {
	const {server, limited} = await startLimitedServer('publish: {allow: ["agents.>"]}');
	const hostNc = await limited();
	const {errors} = await host(hostNc);
	hostNc.publish('not.the.hosts');
	const nc = await connectWith({server: server.url, inboxPrefix: 'inbox.bob'});
	expect(await Promise.all([discover(nc), discover(nc)])).toEqual([[], []]);
	rawPrompt(await connectWith({server: server.url}), 'hi');
	await until(() => errors.length >= 2);
	expect(errors).toMatchObject([
		{reason: 'denied', message: expect.stringMatching(/may not publish to inbox\.bob\.\w+\. .* allow inbox\.bob\.>/)},
		{reason: 'denied', message: expect.stringContaining('allow _INBOX.>')},
	]);
});

test.concurrent('a login that has expired for good is reported once, while the host keeps trying', async () => {
	const {url: server, issue} = await startOperatorServer();
	const {errors, service} = await host(await connectWith({server, creds: (await issue({exp: soon()})).creds}));
	await until(() => errors[0]);
	expect(errors).toMatchObject([{reason: 'login', message: expect.stringContaining('JWT has expired')}]);
	expect(service.isStopped).toBe(false);
});

test.concurrent("a user's own connection that closes for good is reported", async () => {
	const {url: servers} = await startServer('authorization {token: sesame}');
	const tokens = ['sesame'];
	const nc = await connect({
		servers,
		authenticator: () => ({auth_token: tokens.pop() ?? 'old'}),
		reconnectTimeWait: 50,
	});
	afterTest(() => nc.close());
	const {errors, service} = await host(nc);
	await nc.reconnect();
	await until(() => service.isStopped && errors.at(-1)?.message.includes('closed for good'));
	expect(errors.at(-1).message).toContain('refused the login');
});

test.concurrent('the limit on subscriptions fails a start, and is reported later', async () => {
	const atLimit = {reason: 'denied', message: expect.stringContaining('raise max_subscriptions')};
	await expect(host(await connectWith({server: (await startServer('max_subs: 5')).url}))).rejects.toMatchObject(
		atLimit,
	);

	// Twelve are the service's own.
	const {url: server} = await startServer('max_subs: 12');
	const {errors} = await host(await connectWith({server}), {}, (_envelope, stream) => stream.ask('ok?'));
	const nc = await connectWith({server});
	const reply = await prompt(nc, await lookUp(nc), 'hi');
	await until(() => errors[0]);
	expect(errors[0]).toMatchObject(atLimit);
	reply.stop();
});

test.concurrent("a caller's limit on subscriptions fails the prompt that meets it, and no earlier one", async () => {
	const {url: server} = await startServer('max_subs: 13');
	const {handler, at} = byHand();
	await host(await connectWith({server}), {maxConcurrentPrompts: 2}, handler);
	const nc = await connectWith({server});
	const found = await lookUp(nc);
	const agent = {...found, prompt: {...found.prompt, extensions: []}};
	const earlier = (await prompt(nc, agent, 'one')).text();
	const {finish} = await at();
	for (let index = 0; index < 12; index++) nc.subscribe(`mine.${index}`);
	await ConnectionState.of(nc).settle();
	await expect((await prompt(nc, agent, 'two')).text()).rejects.toThrow('raise max_subscriptions');
	finish();
	expect(await earlier).toBe('');
});
