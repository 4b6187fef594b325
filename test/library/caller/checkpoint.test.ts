import {createInbox} from '@nats-io/transport-node';
import fc from 'fast-check';
import {expect, test} from 'vitest';
import {ConnectionState} from '../../../source/library/connection/state.js';
import {sha256} from '../../../source/library/identity/reply-digest.js';
import {newCallId, prompt} from '../../../source/library/index.js';
import {follow, lookUp} from '../../support/caller.js';
import {byHand, host, promptSubject, rawPrompt, withHost} from '../../support/host.js';
import {mockAgent} from '../../support/mock-agent.js';
import {startProxy, startServer} from '../../support/nats.js';
import {check} from '../../support/property.js';
import {connectWith, newUser} from '../../support/secure-servers.js';
import {until} from '../../support/wait.js';

const fileOf = text => ({filename: `${text}.txt`, content: Buffer.from(text)});
const isTerminator = ({data, headers}) => data.length === 0 && !headers;
const typeOf = message => (message.headers ? 'error' : message.data.length > 0 ? message.json().type : 'end');

/** A handler that does what its prompt says: a list of steps, in JSON. */
async function perform({prompt}, stream) {
	for (const {text, file, question, fails} of JSON.parse(prompt)) {
		if (text) await stream.send(text);
		if (file) await stream.send({attachments: [fileOf(file)]});
		if (question) await stream.ask(question, {timeoutMs: 1}).catch(() => {});
		if (fails) throw new Error('the handler failed');
	}
}

/** Gives a way to prompt the host through a relay, which passes on the messages that `alter` makes of its reply. */
async function withRelay(options = {}, config = undefined) {
	const {nc, hostNc, agent} = await withHost(options, perform, config);
	return async (steps, alter) => {
		const [subject, inbox] = [createInbox(), createInbox()];
		const [requests, replies] = [hostNc.subscribe(subject, {max: 1}), hostNc.subscribe(inbox)];
		await hostNc.flush();
		const reply = follow(await prompt(nc, agent, JSON.stringify(steps), {subject}));
		const {value: request} = await requests[Symbol.asyncIterator]().next();
		hostNc.publish(promptSubject, request.data, {reply: inbox});
		const messages = [];
		for await (const message of replies) if (messages.push(message) && isTerminator(message)) break;
		for (const {data, headers} of alter(messages)) hostNc.publish(request.reply, data, {headers});
		// A terminator always comes in the end, which is the case that could pass for success.
		hostNc.publish(request.reply);
		return {failure: await reply.ended, reply};
	};
}

const without =
	(...types) =>
	messages =>
		messages.filter(message => !types.includes(typeOf(message)));

test.concurrent.each([
	['without a key', () => ({})],
	['with a key', () => ({signingKey: newUser().signer})],
])('whatever is dropped, repeated or delayed, success from a host %s is its exact reply', async (_name, options) => {
	const run = await withRelay(options());
	const word = fc.constantFrom('a', 'b', 'ab', '\u{1f600}');
	const step = fc.oneof(
		{weight: 6, arbitrary: fc.record({text: word})},
		{weight: 3, arbitrary: fc.record({file: word})},
		fc.record({question: word}),
		fc.constant({fails: true}),
	);
	const fault = fc.record({kind: fc.constantFrom('drop', 'repeat', 'delay'), at: fc.nat(20), by: fc.nat(5)});
	const seen = {whole: 0, refused: 0};
	const property = fc.asyncProperty(
		fc.array(step, {maxLength: 6}),
		fc.array(fault, {maxLength: 4}),
		async (steps, faults) => {
			const {failure, reply} = await run(steps, messages => {
				for (const {kind, at, by} of faults) {
					const index = at % messages.length;
					const moved = kind === 'repeat' ? messages.slice(index, index + 1) : messages.splice(index, 1);
					if (kind !== 'drop') messages.splice(index + by + 1, 0, ...moved);
				}

				return messages;
			});
			const fails = steps.some(({fails}) => fails);
			if (faults.length === 0) expect(failure?.kind).toBe(fails ? 'agent' : undefined);
			seen[failure ? 'refused' : 'whole']++;
			if (failure) return;
			expect({fails, text: reply.text(), files: reply.of('response').flatMap(({attachments}) => attachments)}).toEqual({
				fails: false,
				text: steps.map(({text = ''}) => text).join(''),
				files: steps.flatMap(({file}) => (file ? [fileOf(file)] : [])),
			});
		},
	);
	await check(property, 150);
	expect(Math.min(seen.whole, seen.refused)).toBeGreaterThan(20);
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
	const run = await withRelay({}, 'max_payload: 2048');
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
