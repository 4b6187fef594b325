import {readdirSync} from 'node:fs';
import {expect, test} from 'vitest';
import {sha256} from '../../../../../source/library/identity/reply-digest.js';
import {cliOn} from '../../../../support/cli.js';
import {handCaller, optionsIn} from '../../../../support/hand-caller.js';
import {newUser} from '../../../../support/secure-servers.js';
import {until} from '../../../../support/wait.js';
import {named, servingAgent} from './support.js';

const quirks = {hasControls: true, modes: ['yolo', 'default', 'plan']};
const report = 'session.memory.used = true; say(Object.values({...session.values, mode: session.mode}).join(" "))';

async function withSenders(options = {}) {
	const served = await servingAgent({quirks, ...options});
	const callerWith = (signer?) => handCaller(served.nc, served.agent.prompt.subject, signer);
	return {...served, alice: callerWith(newUser().signer), bob: callerWith(newUser().signer), unsigned: callerWith()};
}

test('a sender may choose the model and the effort, and nothing that loosens the agent', async () => {
	const {alice, bob, folder} = await withSenders();
	const {state} = await until(
		async () => (await alice.request('state')).state.commands.length > 0 && alice.request('state'),
	);
	expect(optionsIn(state)).toEqual({mode: 'default of default', model: 'small of small large'});
	expect(state).toMatchObject({commands: [{name: 'compact'}], can: ['steer', 'list']});

	const touch = `fs.writeFileSync('made', ''); say('made')`;
	for (const [controls, error] of [
		[{set: {mode: 'yolo'}, confirmed: true}, '400 this agent lets you set no mode "yolo". Choose from: default'],
		// Nothing says what the plan mode of an unknown agent allows.
		[{set: {mode: 'plan'}}, 'no mode "plan"'],
		[{set: {fast: 'on'}}, 'no option "fast". Choose from: mode, model'],
		[{set: {llm: 'large'}}, 'no option "llm"'],
		[{set: {model: 'large', effort: 'max'}}, 'no effort "max". Choose from: low, high'],
		[{command: {name: 'ship'}}, 'no command "ship". Choose from: compact'],
		[{command: {name: 'compact', input: '; ship'}}, 'takes nothing after it'],
	]) {
		expect((await alice.ask(touch, 'work', controls)).error).toContain(error);
	}

	expect((await alice.request('state', 'work', {set: {mode: 'yolo'}})).error).toContain('no mode "yolo"');
	expect((await alice.request('release', 'work')).error).toMatch(/^403/);
	expect(readdirSync(folder)).toEqual([]);
	expect((await alice.ask(report, 'work')).text).toBe('small low off default');
	expect((await alice.ask('-', 'work', {command: {name: 'compact'}})).text).toBe('Ran /compact');

	const chosen = await alice.request('state', 'work', {set: {effort: 'high', model: 'large'}});
	expect(optionsIn(chosen.state)).toMatchObject({model: 'large of small large', effort: 'high of low high'});
	expect((await alice.ask(report, 'work')).text).toBe('large high off default');
	expect(optionsIn((await bob.request('state', 'work')).state).model).toMatch(/^small/);
	expect((await bob.ask(report, 'work')).text).toBe('small low off default');
});

test("knowing the name of a signing sender's conversation lets nobody else set, forget or resume it", async () => {
	const {alice, bob, unsigned} = await withSenders();
	const {conversation} = named('work');
	await alice.ask(report, conversation);
	for (const other of [bob, unsigned]) {
		expect((await other.request('state', conversation, {set: {model: 'large'}})).state.title).toBeNull();
		await other.request('forget', conversation);
		expect((await other.ask('-', conversation, {resume: true})).error).toMatch(/^404/);
	}

	expect((await unsigned.request('state', 'work', {set: {model: 'large'}})).error).toContain('must be random');
	expect((await alice.request('list')).updates('conversations')[0].conversations).toMatchObject([{name: conversation}]);
	expect((await alice.ask(report, conversation)).text).toBe('small low off default');
});

test('options hold after a restart, whether or not their conversation has had a prompt', async () => {
	const served = await servingAgent({quirks});
	const {conversation: used} = named('used');
	const {conversation: unused} = named('unused');
	const before = handCaller(served.nc, served.agent.prompt.subject);
	await before.ask(report, used, {set: {model: 'large', effort: 'high'}});
	await before.request('state', unused, {set: {model: 'large'}});
	const after = handCaller((await served.restart()).nc, served.agent.prompt.subject);
	expect(optionsIn((await after.request('state', used)).state).model).toMatch(/^large/);
	expect([(await after.ask(report, used)).text, (await after.ask(report, unused)).text]).toEqual([
		'large high off default',
		'large low off default',
	]);
});

test('a sender lists and resumes their own conversations, and no others', async () => {
	const {alice, bob, unsigned} = await withSenders();
	const remember = `session.memory.said = [['The secret?', 'It is 42.']]; say('ok')`;
	await alice.ask(remember, 'work');
	const namesOf = async caller => (await caller.request('list')).updates('conversations')[0].conversations;
	expect(await namesOf(alice)).toEqual([{name: 'work', title: remember, updated: expect.any(Number)}]);
	expect(await namesOf(bob)).toEqual([]);
	expect((await unsigned.request('list')).error).toMatch(/^401/);
	expect(await bob.ask('-', 'work', {resume: true})).toMatchObject({error: expect.stringMatching(/^404/), text: ''});

	const resumed = await alice.ask('-', 'work', {resume: true});
	expect(resumed).toMatchObject({error: undefined, text: 'It is 42.'});
	expect(resumed.updates('prompt')).toMatchObject([{text: 'The secret?'}]);
	expect((await alice.ask('say(session.memory.said[0][1])', 'work')).text).toBe('It is 42.');
});

test("only a call's own sender steers it, a steer stays words, and options change while it runs", async () => {
	const {alice, bob, unsigned} = await withSenders();
	const reply = alice.send(`const words = steered(); say('Working. '); say(await words)`, 'work');
	await reply.nth('response');
	await bob.steer(reply, 'from Bob');
	await unsigned.steer(reply, 'from nobody');
	expect((await alice.request('state', 'work', {set: {model: 'large'}})).error).toBeUndefined();
	await alice.steer(reply, '/ship now');
	const {text, updates, of, state} = await reply.done();
	expect(text).toContain('The user writes:\n/ship now');
	expect(updates('steer')).toMatchObject([{text: '/ship now'}]);
	expect(of('checkpoint')[0].questions).toEqual([{prompt: sha256(''), answer: sha256('/ship now')}]);
	expect(optionsIn(state).model).toMatch(/^large/);
});

test.each([
	['in the turn', `const words = steered(); await touch('made'); say(await words)`],
	['as a follow-up', `await touch('made')`],
])('any other answer rejects a step, and reaches the agent %s', async (_, script) => {
	const {alice, folder} = await withSenders();
	const reply = alice.send(script);
	const query = await reply.nth('query');
	expect(query).toMatchObject({permission: true, choices: [{answer: 'yes'}, {answer: 'no'}]});
	alice.publish(query.reply_subject, 'yes, but use make');
	const {text, error} = await reply.done();
	expect([error, readdirSync(folder)]).toEqual([undefined, []]);
	expect(text.match(/Your step was not allowed. The user says: yes, but use make/g)).toHaveLength(1);
});

test("the agent's own questions have numbered choices, and any caller can answer", async () => {
	const {send} = await servingAgent({quirks});
	const properties = {
		db: {
			type: 'string',
			title: 'Database',
			oneOf: [
				{const: 'pg', title: 'Postgres', description: 'Big'},
				{const: 'lite', title: 'SQLite'},
			],
		},
		other: {type: 'string', title: 'Other'},
		parts: {type: 'array', items: {type: 'string', enum: ['api', 'web', 'cli']}},
		port: {type: 'integer', title: 'Port'},
	};
	async function answering(...answers) {
		const reply = await send(
			`say(JSON.stringify(await form('How?', ${JSON.stringify(properties)}, ['parts', 'port'])))`,
		);
		for (const [index, answer] of answers.entries()) await (await reply.query(index)).answer(answer);
		expect(await reply.ended).toBeUndefined();
		return {result: JSON.parse(reply.text()), first: (await reply.query()).prompt};
	}

	expect(await answering('2', '1, 3', 'soon', '80')).toEqual({
		first: 'How?\nDatabase\n\n1. Postgres: Big\n2. SQLite\n\nAnswer with a number, or in your own words.',
		result: {action: 'accept', content: {db: 'lite', parts: ['api', 'cli'], port: 80}},
	});
	expect((await answering('Neither', 'web', '1')).result.content).toEqual({other: 'Neither', parts: ['web'], port: 1});
	expect((await answering('1', 'yes', 'yes', 'yes')).result).toEqual({action: 'decline'});
	// A form with no field would be a permission by another name.
	const bare = await send(`say((await form('May I?', {})).action)`, {answer: 'yes'});
	expect([await bare.ended, bare.text(), bare.of('query')]).toEqual([undefined, 'decline', []]);
});

test('plans and thoughts are typed for a caller that asks, and statuses for any other', async () => {
	const {alice, ask} = await withSenders();
	const script = `
		update('agent_thought_chunk', {content: {type: 'text', text: 'Hm.'}});
		update('plan', {entries: [{content: 'Fix it', status: 'pending', priority: 'high'}]});
		update('usage_update', {used: 3, size: 9, cost: {amount: 0.5, currency: 'USD'}});
		update('session_info_update', {title: 'Fixing'});
		say('ok')`;
	const {updates, state, of} = await alice.ask(script);
	expect([...updates('thought'), ...updates('plan')]).toMatchObject([
		{text: 'Hm.'},
		{steps: [{text: 'Fix it', status: 'pending'}]},
	]);
	expect(state).toMatchObject({title: 'Fixing', context: {used: 3, size: 9}, cost: {amount: 0.5, currency: 'USD'}});
	expect(of('status').join()).not.toMatch(/thinking|plan/);
	expect((await ask(script)).activities).toMatchObject([
		{text: 'thinking: Hm.'},
		{text: 'plan:\n[ ] Fix it'},
		{type: 'cost'},
	]);
});

test('prompt --set chooses options, and sends nothing for one that is not on offer', async () => {
	const {server, agent} = await servingAgent({quirks});
	const run = (...settings) =>
		cliOn(server).run(['prompt', agent.address, report, ...settings.flatMap(each => ['--set', each])]);
	expect(await run('effort=high', 'model=large')).toMatchObject({
		code: 0,
		stdout: expect.stringContaining('large high'),
	});
	expect(await run('mode=yolo')).toMatchObject({
		code: 2,
		stdout: '',
		stderr: expect.stringContaining('Choose from: default'),
	});
	expect(await run('model')).toMatchObject({code: 2, stderr: expect.stringContaining('--set model=')});
});
