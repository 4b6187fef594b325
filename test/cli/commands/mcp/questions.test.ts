import {describe, expect, test} from 'vitest';
import {hostile, liveControl} from '../../../support/cli.js';
import {newUser} from '../../../support/secure-servers.js';
import {letPass, until} from '../../../support/wait.js';
import {accept, eras, refusal, withAgent} from './support.js';

async function asked(options, question = 'Run rm -rf build?') {
	const setup = await withAgent(options);
	const pending = setup.ask();
	const request = await setup.mock.nextRequest();
	return {...setup, pending, request, query: request.query(question)};
}

/** Like `asked`, with no tool waiting, and resolved once the server has the question. */
async function askedMeanwhile(options) {
	const setup = await withAgent({...options, hasForms: true, flags: ['--max-wait', '0.5s']});
	const call_ids = [(await setup.ask({wait: false})).call_id];
	const request = await setup.mock.nextRequest();
	request.query('Sure?');
	await until(async () => (await setup.use('list_agent_calls')).calls[0].state === 'input_required');
	return {...setup, request, call_ids};
}

describe.each(eras)('with a %s client', era => {
	test('questions go to the person, and the prompt is sent once', async () => {
		const {seed} = newUser();
		const {pending, request, mock, form} = await asked({era, hasForms: true}, `Run it? ${hostile} ${seed}`);
		const {message, reply} = await form();
		expect(message).toContain('agents.prompt.mock.alice.main asks:\n\nRun it?');
		expect([liveControl.test(message), message.includes(seed)]).toEqual([false, false]);
		request.query('And this?');
		reply(accept('yes'));
		(await form(1)).reply(accept('no'));
		await until(() => mock.answers.length === 2);
		request.end('done');
		expect(await pending).toEqual({call_id: expect.any(String), state: 'completed', reply: 'done'});
		expect([mock.answers, mock.prompts()]).toEqual([['yes', 'no'], ['hello']]);
	});

	test.each([{action: 'decline'}, {action: 'cancel'}, accept('')])(
		'%j sends no answer, and a wait asks again',
		async choice => {
			const {pending, request, mock, form, forms, use} = await asked({era, hasForms: true});
			(await form()).reply(choice);
			const {call_id, ...result} = await pending;
			expect(result).toMatchObject({state: 'input_required', note: expect.stringContaining('No answer was sent')});
			if (choice.action !== 'accept') expect(result.note).toContain('by the user or by the client');
			expect(await use('answer_agent', {call_id, answer: 'yes'})).toEqual(refusal('--model-may-answer'));
			expect([mock.answers, forms.length]).toEqual([[], 1]);

			const waiting = use('wait_agent', {call_ids: [call_id]});
			(await form(1)).reply(accept('no'));
			await until(() => mock.answers.length > 0);
			request.end('denied');
			expect([(await waiting).reply, mock.answers]).toEqual(['denied', ['no']]);
		},
	);

	test('without forms, the question is a result that the model may not answer', async () => {
		const {pending, mock, use} = await asked({era});
		const {call_id, ...result} = await pending;
		expect(result).toMatchObject({state: 'input_required', question: 'Run rm -rf build?'});
		expect(await use('answer_agent', {call_id, answer: 'yes'})).toEqual(refusal('--model-may-answer'));
		await use('cancel_agent', {call_ids: [call_id]});
		expect(mock.answers).toEqual([]);
	});

	test("the person may take longer than the client's timeout", async () => {
		const {request, mock, form, use, call_ids} = await askedMeanwhile({era});
		const pending = use('wait_agent', {call_ids}, {timeout: 5000});
		const {reply} = await form();
		await letPass(5200);
		reply(accept('yes'));
		await until(() => mock.answers.length > 0);
		request.end('done');
		await pending;
		await until(async () => (await use('wait_agent', {call_ids})).reply === 'done');
	});

	test('a call may ask more questions than a client has rounds', async () => {
		const {pending, request, mock, form, use} = await asked({era, hasForms: true});
		const finished = pending.then(({call_id}) => use('wait_agent', {call_ids: [call_id]}));
		for (let count = 1; count <= 12; count++) {
			if (count < 12) request.query('More?');
			(await form(count - 1)).reply(accept('yes'));
			await until(() => mock.answers.length === count);
		}

		request.end('done');
		expect(await finished).toMatchObject({state: 'completed'});
	});
});

test('with --model-may-answer, the model answers only a question that it has seen', async () => {
	const {pending, request, mock, use, query} = await asked({flags: ['--model-may-answer']});
	const {call_id} = await pending;
	const answer = (text: string) => use('answer_agent', {call_id, answer: text});
	await query.close();
	request.query('Drop the database?');
	expect(await answer('yes')).toMatchObject({question: 'Drop the database?', warnings: ['An answer came too late.']});
	expect(await use('answer_agent', {call_id, answer: 'no', wait: false})).toMatchObject({state: 'running'});

	request.query('Unseen?');
	await until(async () => (await use('list_agent_calls')).calls[0].state === 'input_required');
	expect(await answer('yes')).toEqual(refusal('that you have seen'));
	expect(mock.answers).toEqual(['no']);
});

test('a form stays open after the tool has returned, and closes when its question is over', async () => {
	const {request, mock, form, use, call_ids} = await askedMeanwhile({});
	expect(await use('wait_agent', {call_ids})).toMatchObject({
		state: 'input_required',
		note: expect.stringContaining('not answered yet'),
	});
	(await form()).reply(accept('yes'));
	await until(() => mock.answers.length > 0);

	request.query('Anything else?');
	const {signal} = await form(1);
	request.end('gave up');
	await until(() => signal.aborted);
	expect(mock.answers).toEqual(['yes']);
});
