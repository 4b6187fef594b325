import {expect, test} from 'vitest';
import {ConnectionState} from '../../../source/library/connection/state.js';
import {sha256} from '../../../source/library/identity/reply-digest.js';
import {newCallId, prompt} from '../../../source/library/index.js';
import {lookUp} from '../../support/caller.js';
import {byHand, host, rawPrompt, withHost} from '../../support/host.js';
import {mockAgent} from '../../support/mock-agent.js';
import {startProxy, startServer} from '../../support/nats.js';
import {expectNoShortReply, withRelay} from '../../support/relay.js';
import {connectWith, newUser} from '../../support/secure-servers.js';
import {until} from '../../support/wait.js';

const typeOf = message => (message.headers ? 'error' : message.data.length > 0 ? message.json().type : 'end');

const without =
	(...types) =>
	messages =>
		messages.filter(message => !types.includes(typeOf(message)));

test.concurrent.each([
	['without a key', () => ({})],
	['with a key', () => ({signingKey: newUser().signer})],
])('whatever is dropped, repeated or delayed, success from a host %s is its exact reply', async (_name, options) => {
	await expectNoShortReply(await withRelay({options: options()}), 150);
});

test.concurrent.each([
	['its text', [{text: 'a'}], ['response']],
	['a file', [{file: 'a'}], ['response']],
	['a question', [{question: 'a'}], ['query']],
	['its error', [{fails: true}], ['error']],
	['its checkpoint', [{text: 'a'}], ['checkpoint']],
	['all but its terminator', [{text: 'a'}], ['status', 'control', 'response', 'checkpoint']],
])('a reply that has lost %s is incomplete', async (_name, steps, types) => {
	const {failure} = await (await withRelay())(steps, without(...types));
	expect(failure).toMatchObject({kind: 'incomplete', reason: 'not whole'});
});

test.concurrent('the checkpoint has the documented form, and comes before the error that it names', async () => {
	const run = await withRelay();
	let sent = [];
	await run([{text: 'a', file: 'f', question: 'q', fails: true}], messages => (sent = messages));
	expect(sent.slice(-3).map(typeOf)).toEqual(['checkpoint', 'error', 'end']);
	expect(sent[0].json()).toEqual({type: 'status', data: 'ack', extensions: ['checkpoint']});
	expect(sent.at(-3).json().data).toEqual({
		reply: sha256('a'),
		files: [{filename: 'f.txt', sha256: sha256('f')}],
		questions: [{prompt: sha256('q'), answer: null}],
		error: 500,
		last: true,
	});
});

test.concurrent('more files than a checkpoint can list are still covered', async () => {
	const run = await withRelay({config: 'max_payload: 2048'});
	const steps = Array.from({length: 40}, (_, index) => ({file: `${index}`}));
	expect((await run(steps, without())).failure).toBeUndefined();
	expect((await run(steps, messages => messages.toSpliced(9, 1))).failure.reason).toBe('not whole');
});

test.concurrent('an advertised checkpoint is owed only if every instance at the address advertises it', async () => {
	const server = await startServer();
	const nc = await connectWith({server: server.url});
	const onRequest = request => request.end('ok');
	const promising = await mockAgent(server, {promptMetadata: {extensions: 'checkpoint'}, onRequest});
	const agent = await lookUp(nc, promising.instanceId);
	await expect((await prompt(nc, agent, 'hi')).text()).rejects.toMatchObject({reason: 'not whole'});
	await mockAgent(server, {agent: agent.agent, owner: agent.owner, name: agent.name, onRequest});
	expect(await (await prompt(nc, agent, 'hi')).text()).toBe('ok');
});

test.concurrent('a reply that is given again closes with a checkpoint too', async () => {
	const {nc, agent} = await withHost();
	const callId = newCallId();
	for (const _ of [1, 2]) expect(await (await prompt(nc, agent, 'hi', {callId})).text()).toBe('hi');
});

test.concurrent('text that is sent again to a caller without a call ID ends in an error', async () => {
	const server = await startServer();
	const proxy = await startProxy(server.port);
	const [hostNc, nc] = [await connectWith({server: proxy.url}), await connectWith({server: server.url})];
	const {handler, at} = byHand();
	await host(hostNc, {}, handler);
	const reply = rawPrompt(nc, 'go');
	const {stream} = await at();
	proxy.freeze();
	const first = stream.deliver('yes', {isFinal: true});
	proxy.cut();
	expect(await first).toBe('unconfirmed');
	proxy.mend();
	await until(() => ConnectionState.of(hostNc).isUp);
	await stream.deliver('yes', {isFinal: true});
	expect((await reply.done()).slice(-2)).toEqual(['500 the agent lost its connection mid-reply', 'end']);
});
