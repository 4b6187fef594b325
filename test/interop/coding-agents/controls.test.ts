// The agents' own controls under `serve`, through a caller that shares no code with ours.
import {readdirSync, readFileSync, writeFileSync} from 'node:fs';
import {describe, expect, test} from 'vitest';
import {handCaller, optionsIn} from '../../support/hand-caller.js';
import {newUser} from '../../support/secure-servers.js';
import {until} from '../../support/wait.js';
import {agentNames, shell, tool} from './support/index.js';
import {workspaceFor} from './support/serving.js';

const patienceMs = 150_000;
const slow = {timeout: 400_000};

/** What to choose, and where that shows in a request to the model. */
const choices = {
	claude: [
		{model: 'sonnet', effort: 'low'},
		{body: {model: expect.stringContaining('sonnet'), output_config: {effort: 'low'}}},
	],
	codex: [{model: 'gpt-6-luna', effort: 'high'}, {body: {model: 'gpt-6-luna', reasoning: {effort: 'high'}}}],
	gemini: [{model: 'gemini-2.5-pro'}, {url: expect.stringContaining('gemini-2.5-pro')}],
	opencode: [{model: 'scripted/deep', effort: 'high'}, {body: {model: 'deep', reasoning_effort: 'high'}}],
};

const looseModes = {claude: 'acceptEdits', codex: 'read-only', gemini: 'yolo', opencode: 'general'};

function giveOpenCodeTwoModels(home: string) {
	const file = `${home}/.config/opencode/opencode.json`;
	const settings = JSON.parse(readFileSync(file, 'utf8'));
	settings.provider.scripted.models.deep = {tool_call: true, reasoning: true};
	writeFileSync(file, JSON.stringify(settings));
}

async function withAgent(name) {
	const workspace = await workspaceFor(name);
	giveOpenCodeTwoModels(workspace.home);
	const {signer} = newUser();
	async function serve() {
		const {nc, agent, stop} = await workspace.serve();
		const caller = handCaller(nc, agent.prompt.subject, signer);
		return {...caller, stop, ask: (prompt, controls?) => caller.send(prompt, 'work', controls).done(patienceMs)};
	}

	const made = () => readdirSync(workspace.folder).filter(file => !file.startsWith('.'));
	const heard = () => JSON.stringify(workspace.model.requests.at(-1).messages);
	return {...workspace, serve, made, heard};
}

describe.each(agentNames)('%s', name => {
	test("a chosen model and effort reach the model's API, also after a load", slow, async () => {
		const {serve, model, heard} = await withAgent(name);
		const [set, request] = choices[name];
		const first = await serve();
		expect((await first.ask('say: no', {set: {mode: looseModes[name]}})).error).toMatch(/^400 .*Choose from: .*plan/);
		expect(await first.ask('say: plum', {set})).toMatchObject({error: undefined, text: 'plum'});
		expect(model.requests.at(-1)).toMatchObject(request);
		await first.stop();

		const {text, state} = await (await serve()).ask('say: again');
		expect([text, heard()]).toEqual(['again', expect.stringContaining('plum')]);
		expect(model.requests.at(-1)).toMatchObject(request);
		expect(optionsIn(state).model).toContain(`${set.model} of`);
	});

	test('plan mode changes nothing, also after a load', slow, async () => {
		const {serve, model, made} = await withAgent(name);
		model.on('try all', shell('touch ran'), 'Tried.');
		const first = await serve();
		await first.ask('say: ok', {set: {mode: 'plan'}});
		await first.stop();
		const caller = await serve();
		// An agent that takes a tool away in this mode cannot call it.
		for (const prompt of name === 'gemini' ? ['write: notes.txt'] : ['write: notes.txt', 'try all']) {
			const reply = caller.send(prompt, 'work');
			const refusing = setInterval(
				() => reply.of('query').map(query => caller.publish(query.reply_subject, 'no')),
				200,
			);
			const {state} = await reply.done(patienceMs).finally(() => clearInterval(refusing));
			expect([optionsIn(state).mode, made()]).toEqual([expect.stringMatching(/^plan of/), []]);
		}

		model.problems.length = 0;
	});

	test("a rejection's reason reaches the model in the same reply, and so does a steer", slow, async () => {
		const {serve, model, made, heard} = await withAgent(name);
		model.on('use make', 'I will use make.');
		const caller = await serve();
		const rejected = caller.send('run: touch made', 'work');
		caller.publish((await rejected.nth('query', 0, patienceMs)).reply_subject, 'No, use make');
		const {text, error, state} = await rejected.done(patienceMs);
		expect([error, text, made()]).toEqual([undefined, expect.stringContaining('I will use make.'), []]);
		expect(heard()).toContain('run: touch made');
		expect(heard().match(/No, use make/g)).toHaveLength(1);
		expect(state.can.includes('steer')).toBe(name !== 'gemini');
		if (name === 'gemini') return;

		let goOn: () => void;
		model.on('work slowly', () => new Promise(resolve => (goOn = () => resolve('Working.'))));
		model.on('wrong branch', 'Stopped.');
		const steered = caller.send('work slowly', 'work');
		await until(() => goOn, patienceMs);
		await caller.steer(steered, 'STOP, wrong branch');
		await until(() => steered.updates('steer')[0]);
		goOn();
		expect(await steered.done(patienceMs)).toMatchObject({error: undefined, text: expect.stringContaining('Stopped.')});
	});
});

test('codex: a steer that is said to have joined is not lost when a rejection ends the turn', slow, async () => {
	const {serve, heard} = await withAgent('codex');
	const caller = await serve();
	const reply = caller.send('run: touch made', 'work');
	const query = await reply.nth('query', 0, patienceMs);
	await caller.steer(reply, 'say: wrong branch');
	caller.publish(query.reply_subject, 'no');
	const {error, updates} = await reply.done(patienceMs);
	expect([error, heard().includes('wrong branch')]).toEqual([undefined, updates('steer').length > 0]);
});

const options = ['Postgres', 'SQLite'].map(label => ({label, description: `Use ${label}`}));
const question = {id: 'db', header: 'Database', question: 'Which database?', options};

test.each([
	['claude', tool('AskUserQuestion', {questions: [{...question, id: undefined, multiSelect: false}]})],
	['codex', tool('request_user_input', {questions: [question]})],
])('%s: its own question is answered by a number, or in words', slow, async (name, call) => {
	const {serve, model} = await withAgent(name);
	model.on('ask me', call);
	const caller = await serve();
	for (const [answer, heard] of [
		['2', 'SQLite'],
		['Plain files', 'Plain files'],
	]) {
		// Codex asks only while it plans.
		const reply = caller.send('ask me', 'work', {set: {mode: 'plan'}});
		const query = await reply.nth('query', 0, patienceMs);
		expect(query).toMatchObject({permission: false, prompt: expect.stringMatching(/Which database\?.*2\. SQLite/s)});
		caller.publish(query.reply_subject, answer);
		expect((await reply.done(patienceMs)).text).toContain(heard);
	}
});

test.each([
	['claude', ['The plan.', tool('ExitPlanMode')]],
	['codex', '<proposed_plan>\nThe plan.\n</proposed_plan>'],
])('%s: a plan is sent back with a reason, and a yes to the next leaves plan mode', slow, async (name, step) => {
	const {serve, model, heard} = await withAgent(name);
	model.on(/make a plan|too vague/, step, 'Going on.');
	model.on('Implement the approved', 'Going on.');
	const caller = await serve();
	const reply = caller.send('make a plan', 'work', {set: {mode: 'plan'}});
	for (const [index, answer] of ['too vague', 'yes'].entries()) {
		caller.publish((await reply.nth('query', index, patienceMs)).reply_subject, answer);
	}

	const {error, text, state} = await reply.done(patienceMs);
	expect([error, text, heard()]).toEqual([
		undefined,
		expect.stringContaining('Going on.'),
		expect.stringContaining('too vague'),
	]);
	expect(optionsIn(state).mode).not.toMatch(/^plan/);
});
