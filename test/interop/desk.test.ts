// A desk among Synadia's Python agents, under exactly the permissions that `trust --server-config` prints.
import {existsSync} from 'node:fs';
import {expect, test} from 'vitest';
import {temporaryFolder} from '../support/cleanup.js';
import {command, send} from '../support/console.js';
import {startDesk} from '../support/desk.js';
import {startFaultyLink} from '../support/faulty-link.js';
import {host} from '../support/host.js';
import {until} from '../support/wait.js';
import {pythonCrowd, pythonPlanner} from './peers.js';

const [planner, deployer] = ['planner/ops/main', 'deployer/ops/main'];

test('a deployer asks the desk for a planner, one member loses his link, and the other answers', async () => {
	const paged = `${temporaryFolder()}/paged`;
	const groups = [`@official-agents ${planner} ${deployer}`, `@agent-callers ${planner}`];
	const team = await startDesk(['--notify', `touch ${paged}`], {agents: [planner, deployer], groups});
	const login = (name: string) => ({url: team.server.url, nkey: team.keys[name].nkey});
	await pythonPlanner({
		...login(deployer),
		agent: 'deployer',
		callee: 'human',
		callee_name: 'oncall',
		answer: 'build 42',
	});
	await pythonPlanner({...login(planner), callee: 'deployer'});
	const {exited} = team.spawn('alice', ['prompt', planner, 'May I deploy?', '--trace', '--timeout', '60s']);
	await until(() => existsSync(paged));

	const link = await startFaultyLink(team.server.port);
	const [alice, bob] = await Promise.all([team.console('alice'), team.consoleOn(link, 'bob')]);
	for (const ui of [alice, bob]) {
		await ui.waitFor('1 waiting');
		ui.press('ctrl+o');
		await ui.waitFor(
			/deployer\/ops\/main {2}verified.*chain alice.*planner\/ops\/main.*deployer\/ops\/main.*┃ May I deploy/s,
		);
	}

	await command(bob, 'take');
	await alice.waitFor('taken by bob');
	await command(bob, 'ask Which build?');
	await bob.waitFor('┃ build 42');
	link.suffer({kind: 'cut'});
	await alice.waitFor(/┃ Which build\?.*┃ build 42.*bob left, so it is back with everyone/s);
	send(alice, 'Yes, staging first');
	expect(await exited).toMatchObject({code: 0, stdout: 'Yes, staging first'});
	expect(team.violations).toEqual([]);
}, 120_000);

test('1,000 requests pass through a full desk with 10 members, each answered once, and a confirm gets through', async () => {
	const helpers = Array.from({length: 9}, (_, index) => `member${index}`);
	const callers = Array.from({length: 5}, (_, index) => `caller/ops/n${index}`);
	const [extra, groups] = ['extra/ops/main', [`@official-agents ${callers.join(' ')}`]];
	const team = await startDesk([], {people: ['alice', ...helpers], agents: [extra, ...callers], groups});
	const alice = await team.console('alice');
	const work = new AbortController();
	const started = new Promise(resolve => work.signal.addEventListener('abort', resolve));
	/** By request, the members who were told that theirs was the reply. */
	const used = new Map();
	for (const [index, owner] of helpers.entries()) {
		const options = {
			agent: 'human',
			owner,
			name: 'laptop',
			signingKey: team.keys[owner].signer,
			maxConcurrentPrompts: 999,
		};
		await host(await team.connect(owner), options, async ({prompt}, {desk, signal}) => {
			const ended = new Promise(resolve => signal.addEventListener('abort', resolve));
			desk.notices.listen(({kind, by}) => {
				if (kind === 'reply' && by === desk.key) used.set(prompt, [...(used.get(prompt) ?? []), owner]);
			});
			await started;
			// Three members race for each request.
			if (Number(prompt.split('-')[1]) % 3 === index % 3 && !signal.aborted)
				await desk.answer({text: `${prompt} by ${owner}`, attachments: []});
			await ended;
		});
	}

	const crowd = callers.map((name, index) =>
		pythonCrowd({
			url: team.server.url,
			nkey: team.keys[name].nkey,
			name: 'oncall',
			label: index,
			count: 200,
			at_once: 20,
		}),
	);
	await alice.waitFor('100 waiting', 60_000);
	expect(await (await team.send('One more?')).ended).toMatchObject({code: 429, details: {retry_after_s: 60}});
	const gate = team.spawn(extra, ['confirm', 'Deploy 42?', '--from', 'alice']);
	await alice.waitFor('101 waiting');
	const id = await team.waitingId('alice');
	expect((await team.run('alice', 'approve', id)).code).toBe(0);
	expect((await gate.exited).code).toBe(0);

	work.abort();
	const replies = Object.entries(Object.assign({}, ...(await Promise.all(crowd))));
	await alice.waitForGone(/\d waiting/);
	await until(() => used.size === 1000);
	expect(replies).toHaveLength(1000);
	expect(replies).toEqual(replies.map(([prompt]) => [prompt, used.get(prompt).map(owner => `${prompt} by ${owner}`)]));
	expect(team.violations).toEqual([]);
}, 300_000);
