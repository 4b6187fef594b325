import {execFileSync} from 'node:child_process';
import {existsSync, mkdirSync, readFileSync, symlinkSync, writeFileSync} from 'node:fs';
import path from 'node:path';
import {expect, test} from 'vitest';
import {findProgram} from '../../../source/core/programs/find.js';
import {send} from '../../support/console.js';
import {isRunning} from '../../support/processes.js';
import {userWith} from '../../support/running.js';
import {eventually} from '../../support/wait.js';

async function working(files = {}, {isRepository = false} = {}) {
	const user = userWith('claude');
	for (const [name, content] of Object.entries(files)) {
		mkdirSync(path.dirname(path.join(user.folder, name)), {recursive: true});
		writeFileSync(path.join(user.folder, name), content);
	}

	if (isRepository) {
		const git = path.join(user.root, 'bin/git');
		if (!existsSync(git)) symlinkSync(findProgram('git', process.env), git);
		execFileSync('git', ['init', '--quiet', user.folder]);
	}

	const ui = user.run();
	await ui.waitFor('Claude Code works in');
	return {ui, folder: user.folder};
}

test('@ completes the files that git does not ignore, and takes no Enter from a paste or an address', async () => {
	const files = {'.gitignore': 'out\n', 'out/login.js': '', 'src/login.ts': '', 'docs/log in.md': ''};
	const {ui} = await working(files, {isRepository: true});
	ui.type('see @log');
	await ui.waitFor(/login\.ts +src\/[\s\S]*log in\.md +docs\//);
	expect(ui.screen()).not.toContain('out/');
	ui.press('tab');
	ui.type('@log');
	await ui.waitFor(/> see @src\/login\.ts @log [\s\S]*log in\.md/);
	ui.press('down', 'enter');
	await ui.waitFor('> see @src/login.ts @"docs/log in.md"');

	ui.press('ctrl+c');
	ui.type('say(6 * 7) // me@log ');
	ui.paste('@log');
	ui.press('enter');
	await ui.waitFor(/│ 42 /);
});

test('@ also works outside a repository', async () => {
	const {ui} = await working({'notes/plan.md': ''});
	ui.type('@pl');
	await ui.waitFor(/plan\.md +notes\//);
});

test('! runs a command in the folder, and its output goes to the agent only when the person adds it', async () => {
	const {ui, folder} = await working();
	send(ui, '!echo "in $PWD"; echo worse >&2; exit 3');
	await ui.waitFor(/│ in \S*shop[\s\S]*│ exit 3/);
	expect(ui.screen()).toContain('│ worse');
	ui.press('escape');
	await ui.waitFor('Claude Code works in');

	ui.type('!');
	ui.press('enter');
	await ui.waitFor('add to prompt');
	ui.press('enter');
	await ui.waitFor(/> I ran this \(exit 3\):[\s\S]*in \S*shop/);

	ui.press('ctrl+c');
	ui.paste('!say(6 * 7) > pasted');
	await ui.waitFor('> !say(6 * 7) > pasted');
	expect(existsSync(path.join(folder, 'pasted'))).toBe(false);
});

test('a command ends with Ctrl+C, or with the console', async () => {
	const {ui, folder} = await working();
	async function start(name) {
		send(ui, `!echo $$ > ${name}; echo began ${name}; exec sleep 600`);
		await ui.waitFor(`│ began ${name}`);
		return Number(readFileSync(path.join(folder, name), 'utf8'));
	}

	const first = await start('one');
	ui.type('q');
	await ui.waitFor('Claude Code works in');
	ui.type('!');
	await ui.waitFor(/began one.*still running/s);
	ui.press('ctrl+c');
	await ui.waitFor('SIGTERM');
	expect(isRunning(first)).toBe(false);
	ui.press('escape');
	await ui.waitFor('Claude Code works in');
	const second = await start('two');
	ui.signal('SIGKILL');
	await eventually(() => expect(isRunning(second)).toBe(false));
});

test('Esc stops a reply, but not straight after closing something, and never leaves the composer', async () => {
	const {ui} = await working();
	send(ui, 'say("busy " + 6 * 7); return await cancelled()');
	await ui.waitFor('busy 42');
	ui.type('?');
	await ui.waitFor('In the composer');
	ui.press('escape');
	await ui.waitFor('busy 42');
	ui.press('escape');
	await ui.waitFor('Press Esc again');
	ui.press('escape');
	await ui.waitFor(/cancelled(?!\()/);
	ui.press('escape');
	ui.type('quite so');
	await ui.waitFor('> quite so');

	ui.press('ctrl+c');
	ui.type('/s');
	await ui.waitFor('source');
	expect(ui.screen()).not.toMatch(/controller/);
});

test('a second Esc does not stop listening to a reply that is slow to stop', async () => {
	const {ui, folder} = await working();
	const untilGo = 'while (!fs.existsSync("go")) await new Promise(resolve => setTimeout(resolve, 10))';
	send(ui, `say("busy " + 6 * 7); await cancelled(); ${untilGo}; return "cancelled"`);
	await ui.waitFor('busy 42');
	ui.press('escape', 'escape');
	ui.type('next');
	await ui.waitFor('> next');
	writeFileSync(path.join(folder, 'go'), '');
	await ui.waitFor(/cancelled(?![("])/);
	expect(ui.screen()).not.toContain('stopped listening');
});
