import {createInbox} from '@nats-io/transport-node';
import fc from 'fast-check';
import {expect} from 'vitest';
import {prompt} from '../../source/library/index.js';
import {follow} from './caller.js';
import {promptSubject, withHost} from './host.js';
import {check} from './property.js';

const fileOf = text => ({filename: `${text}.txt`, content: Buffer.from(text)});
const isTerminator = ({data, headers}) => data.length === 0 && !headers;

/** A handler that does what its prompt says: a list of steps, in JSON. */
async function perform({prompt}, stream) {
	for (const {text, file, question, fails} of JSON.parse(prompt)) {
		if (text) await stream.send(text);
		if (file) await stream.send({attachments: [fileOf(file)]});
		if (question) await stream.ask(question, {timeoutMs: 1}).catch(() => {});
		if (fails) throw new Error('the handler failed');
	}
}

/** Sends a prompt, and gives the way to read its reply once the relay has passed that on. */
async function sendLive(nc, agent, text, options) {
	const reply = await prompt(nc, agent, text, options);
	return () => reply;
}

/** Gives a way to prompt the host through a relay, which passes on the messages that `alter` makes of its reply. */
export async function withRelay({options = {}, config = undefined, send = sendLive} = {}) {
	const {nc, hostNc, agent} = await withHost(options, perform, config);
	return async (steps, alter) => {
		const [subject, inbox] = [createInbox(), createInbox()];
		const [requests, replies] = [hostNc.subscribe(subject, {max: 1}), hostNc.subscribe(inbox)];
		await hostNc.flush();
		const read = await send(nc, agent, JSON.stringify(steps), {subject});
		const {value: request} = await requests[Symbol.asyncIterator]().next();
		hostNc.publish(promptSubject, request.data, {reply: inbox});
		const messages = [];
		for await (const message of replies) if (messages.push(message) && isTerminator(message)) break;
		for (const {data, headers} of alter(messages)) hostNc.publish(request.reply, data, {headers});
		// A terminator always comes in the end, which is the case that could pass for success.
		hostNc.publish(request.reply);
		await hostNc.flush();
		const reply = follow(await read());
		return {failure: await reply.ended, reply};
	};
}

/** Drops, repeats and delays the chunks of random replies, and expects each success to be the exact reply. */
export async function expectNoShortReply(run, runs: number) {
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
	await check(property, runs);
	expect(Math.min(seen.whole, seen.refused)).toBeGreaterThan(runs / 8);
}
