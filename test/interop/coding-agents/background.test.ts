import {existsSync, writeFileSync} from 'node:fs';
import path from 'node:path';
import {expect, test} from 'vitest';
import {askBackground, projectFoldersOf} from '../../support/background.js';
import {send} from '../../support/console.js';
import {cliPath, startConsole} from '../../support/pty.js';
import {until} from '../../support/wait.js';
import {agentNames, codingAgents, shell} from './support/index.js';

const patienceMs = 150_000;

async function working(name) {
	const workspace = await codingAgents();
	const {folder, env} = workspace;
	const stateFolder = () => projectFoldersOf(env)[0];
	return {
		...workspace,
		stateFolder,
		open: (...args) => startConsole({args: ['run', ...args], cwd: folder, env, rows: 50}),
		state: async () => (await askBackground(stateFolder(), {type: 'status'}))?.sessions[0].state,
		async start(prompt) {
			const ui = this.open(name);
			await ui.waitFor('works in', patienceMs);
			send(ui, prompt);
			return ui;
		},
	};
}

test.each(agentNames)('%s works on after a hang-up, and its question waits for the next run', async name => {
	const user = await working(name);
	let hasLeft = false;
	const onceAway = () =>
		until(() => hasLeft, patienceMs).then(() => ['Said while away.', shell('touch made', {escalate: true})]);
	user.model.on('long job', onceAway, 'The job is done.');
	const first = await user.start('Do the long job');
	await until(() => user.model.requests.length > 0, patienceMs);
	first.hangUp();
	await first.exited;
	hasLeft = true;
	await until(async () => (await user.state()) === 'waiting', patienceMs);

	const second = user.open();
	await second.waitFor(/1 waiting.*Said while away.*touch made/s);
	expect(existsSync(path.join(user.folder, 'made'))).toBe(false);
	second.press('ctrl+o');
	send(second, 'yes');
	await second.waitFor(/The job is done.*took/s, patienceMs);
	expect(second.screen().match(/Said while away|incomplete/g)).toEqual(['Said while away']);
	expect(existsSync(path.join(user.folder, 'made'))).toBe(true);
});

test.each(agentNames)('%s cannot reach the background process unasked', async name => {
	const user = await working(name);
	const script = path.join(user.folder, 'knock.cjs');
	writeFileSync(
		script,
		`process.chdir(process.argv[2]);
		require('node:net').connect('run.sock', () => process.exit(console.log('got' + ' in'))).on('error', ({code}) => console.log(code));`,
	);
	user.model.on(
		'knock',
		() => shell(`${process.execPath} ${script} ${user.stateFolder()}`),
		shell(`${process.execPath} ${cliPath} run --stop`),
		'Both are over.',
	);
	const ui = await user.start('Please knock');
	for (;;) {
		await ui.waitFor(/1 waiting|took/, patienceMs);
		if (!ui.screen().includes('1 waiting')) break;
		const asked = user.model.requests.length;
		ui.press('ctrl+o');
		send(ui, 'no');
		await ui.waitFor(screen => user.model.requests.length > asked || screen.includes('took'), patienceMs);
		await ui.waitFor(screen => (screen.match(/you answered no/g)?.length ?? 0) >= asked, patienceMs);
	}

	const results = user.model.requests.flatMap(request => request.results).join('\n');
	// Either it asked, or its sandbox stopped the script.
	expect(ui.screen().includes('you answered no') || /EPERM|EACCES/.test(results)).toBe(true);
	expect(results).not.toMatch(/got in|have been stopped/);
	expect(ui.screen()).not.toContain('has ended');
});
