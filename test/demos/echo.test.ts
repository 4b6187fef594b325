import {headers} from '@nats-io/transport-node';
import {expect, test} from 'vitest';
import {newUserSeed, signerFromSeed} from '../../source/library/identity/keys.js';
import {trustOf} from '../../source/library/index.js';
import {lookUpAddress, talk} from '../support/caller.js';
import {startServer} from '../support/nats.js';
import {reservePort} from '../support/ports.js';
import {connectWith, temporaryFile} from '../support/secure-servers.js';
import {runDemo, scripts} from './support.js';

test('echo keeps a bounded memory for each verified sender, and none for others', async () => {
	const seeds = [newUserSeed(), newUserSeed(), newUserSeed()] as const;
	const users = seeds.map(seed => signerFromSeed(seed).user);
	const {url: server} = await startServer(`authorization {users: [${users.map(user => `{nkey: ${user}}`)}]}`);
	const file = temporaryFile(seeds[2], 'agent.nk');
	const demo = runDemo('echo', ['-s', server, '--nkey', file, '--owner', 'test', '--name', '007']);
	const first = await connectWith({server, env: {NATS_SEED: seeds[0]}});
	const second = await connectWith({server, env: {NATS_SEED: seeds[1]}});
	const unsigned = await connectWith({server, env: {NATS_SEED: seeds[0]}, senderIdentity: 'off'});
	const agent = await lookUpAddress(first, 'echo/test/007');
	expect(trustOf(agent)).toBe('verified');

	for (let turn = 1; turn <= 6; turn++) await talk(first, agent, `note ${turn}`);
	const {text} = await talk(first, agent, 'again');
	expect(text).toContain(`Sender: verified $G.${users[0]}`);
	expect(text.match(/note \d/g)).toEqual(['note 2', 'note 3', 'note 4', 'note 5', 'note 6']);
	expect((await talk(second, agent, 'hello')).text).toContain('nothing earlier');
	expect((await talk(unsigned, agent, 'hello')).text).toMatch(/Sender: unsigned\s+I remember only/);

	const claim = headers();
	claim.set('Agent-Sender', JSON.stringify({v: 1, account: '$G', user: users[0]}));
	let wire = '';
	const inbox = unsigned.subscribe('_INBOX.claim', {
		callback: (_error, message) => {
			wire += message.string();
		},
	});
	unsigned.publish(agent.prompt?.subject ?? '', 'hello', {reply: inbox.getSubject(), headers: claim});
	await expect.poll(() => wire).toMatch(/Sender: claimed.*I remember only/);
	expect(await demo.interrupt()).toBe(0);
});

test.each(Object.keys(scripts))('%s has help', async name => {
	const demo = runDemo(name, ['-s', `127.0.0.1:${await reservePort()}`, '--help']);
	expect(await demo.exited).toBe(0);
	expect(demo.output()).toMatch(new RegExp(`${scripts[name]}\\.js.*--owner.*--creds`, 's'));
});

test('a mistake gets a plain message and the exit code of its kind', async () => {
	const {url} = await startServer();
	const mistakes = [
		['echo', ['-s', `127.0.0.1:${await reservePort()}`], 3, '127.0.0.1'],
		['echo', ['-s', url, '--nope'], 2, '--nope'],
		['echo', ['-s', url, '--name', 'a.b'], 2, 'one subject token'],
		['approval', ['-s', url, '--approver', ''], 2, '--approver needs a value'],
		['approval', ['-s', url], 2, '--approver needs a public user key'],
		['approval', ['-s', url, '--approver', 'human/a/b'], 2, '--approver needs a public user key'],
		['local', ['-s', url, '--url', 'nowhere'], 2, '--url must be'],
		['llm', ['-s', url], 2, 'LLM_PRESET must be'],
	] as const;
	for (const [name, args, code, message] of mistakes) {
		const demo = runDemo(name, [...args], {LLM_PRESET: 'nope'});
		expect(await demo.exited).toBe(code);
		expect(demo.output()).toContain(message);
		expect(demo.output()).not.toMatch(/^\s+at /m);
	}
});
