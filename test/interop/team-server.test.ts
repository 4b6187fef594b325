// Synadia's Python SDKs, under exactly the permissions that `trust --server-config` prints.
import {readdirSync, realpathSync} from 'node:fs';
import path from 'node:path';
import {expect, test} from 'vitest';
import {discover, prompt} from '../../source/library/index.js';
import {temporaryFolder} from '../support/cleanup.js';
import {host} from '../support/host.js';
import {startTeamServer} from '../support/team-server.js';
import {until} from '../support/wait.js';
import {pythonCaller, pythonRelay} from './peers.js';

const [relay, other, ours] = ['relay/ops/main', 'relay/ops/other', 'echo/me/main'];
const names = ['alice', 'bob', 'carol', 'ci', relay, other, ours];
const groups = ['@askers ci', `@official-agents ${relay} ${other}`, `@agent-callers ${relay}`];

/** Prompts the relay as Alice, and gives these answers to its questions. */
async function throughRelay(team, text: string, answers: string[]) {
	const nc = await team.connect('alice');
	const agent = await until(async () => (await discover(nc)).find(({address}) => address === relay));
	let reply = '';
	for await (const event of await prompt(nc, agent, text)) {
		if (event.type === 'query') await event.query.answer(answers.shift());
		if (event.type === 'response') reply += event.text;
	}

	return reply;
}

/** Subscribes to every subject that the configuration grants anyone, and collects what the server lets through. */
async function listenToAll(team, name: string) {
	const nc = await team.connect(name);
	const heard: string[] = [];
	for (const subject of ['>', ...new Set(team.config.match(/(?<=")[^"\s,]+(?=")/g))])
		nc.subscribe(subject, {callback: (error, message) => void (error || heard.push(message.string()))});
	await nc.flush();
	return async () => {
		await nc.flush();
		return [...new Set(heard.join().match(/secret-\w+/g))].sort();
	};
}

const asksBack = async ({prompt}, stream) => {
	const {prompt: answer} = await stream.ask('secret-question');
	await stream.send(`secret-reply to ${prompt.at(-1)} and ${answer}, from a ${stream.sender.trust} sender`);
};

test.each([
	['signed', 'verified'],
	['off', 'unsigned'],
])('with identity %s, an official agent starts, discovers, asks and is answered', async (identity, trust) => {
	const team = await startTeamServer({names, groups});
	await pythonRelay({url: team.server.url, nkey: team.keys[relay].nkey, identity, name: 'main'});
	await host(await team.connect('bob'), {agent: 'human', owner: 'bob', name: 'laptop'}, asksBack);
	await host(await team.connect(ours), {}, asksBack);
	for (const target of ['human/bob/laptop', ours])
		expect(await throughRelay(team, 'a', [target, 'b'])).toBe(`secret-reply to a and b, from a ${trust} sender`);
	expect(team.violations).toEqual([]);
});

test('only other official agents can read a call of one, and only what reaches it in its inbox', async () => {
	const team = await startTeamServer({names, groups});
	await pythonRelay({url: team.server.url, nkey: team.keys[relay].nkey, name: 'main', inbox_prefix: `_INBOX.${relay}`});
	await host(await team.connect('bob'), {agent: 'human', owner: 'bob', name: 'laptop'}, asksBack);
	const listeners = await Promise.all(['carol', 'ci', ours, other].map(name => listenToAll(team, name)));
	await host(await team.connect(ours), {}, ({prompt}, stream) => stream.send(prompt));
	const bob = await team.connect('bob');
	await throughRelay(team, 'secret-prompt', ['human/bob/laptop', 'secret-answer']);
	const agent = (await discover(bob)).find(({address}) => address === ours);
	await (await prompt(bob, agent, 'secret-ours')).text();
	expect(await Promise.all(listeners.map(heard => heard()))).toEqual([
		[],
		[],
		['secret-ours'],
		['secret-answer', 'secret-question', 'secret-reply'],
	]);
});

test.each([[[]], [['--approvers', 'bob']]])(
	'a coding agent with %j puts no question in the shared inbox',
	async flags => {
		const team = await startTeamServer({names, groups});
		const cwd = realpathSync(temporaryFolder());
		const program = [process.execPath, path.resolve(import.meta.dirname, '../support/scripted-acp-agent.js'), '{}'];
		const serve = ['serve', '--acp', '--agent', 'echo', '--name', 'main', '--allow', relay, ...flags];
		const served = team.spawn(ours, [...serve, '--', ...program], {cwd});
		await until(() => served.stderr().includes('Serving'));
		const turns = [{prompt: `say(await touch('made'))`, answer: 'yes'}];
		const called = pythonCaller({url: team.server.url, nkey: team.keys[relay].nkey, turns});
		const hasApprover = flags.length > 0;
		if (hasApprover) {
			// The caller expects to discover one agent, so Bob joins only once it has.
			await until(async () => (await team.run('bob', 'ps')).stdout.includes('waiting'));
			await team.run('bob', 'approve', await team.waitingId('bob'));
		}

		const [{questions, statuses}] = (await called).replies;
		expect([questions, readdirSync(cwd), team.violations]).toEqual([[], hasApprover ? ['made'] : [], []]);
		expect(statuses.join()).toContain(hasApprover ? 'approved by bob' : 'with --approvers');
	},
);
