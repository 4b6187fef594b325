import fs from 'node:fs';
import path from 'node:path';
import {expect, test} from 'vitest';
import {command, send} from '../../support/console.js';
import {kill, working} from '../run/support.js';
import {inRepository, untilAtRest, withTask, worktreesOf, writes} from './support.js';

test.concurrent('a task works in a worktree, has a row, and is there with its conversation after a restart', async () => {
	const {ui, main, task, home, run, untilNothingRuns} = await withTask({}, each => each.write({'a.txt': 'mine\n'}));
	expect([task.read('a.txt'), main.read('a.txt')]).toEqual(['two\n', 'mine\n']);
	expect(task.folder.startsWith(path.join(home, '.local/share/agent-console/tasks/shop-'))).toBe(true);
	send(ui, 'session.memory.word = "plum"; cost(0.25); say("No" + "ted")');
	await untilAtRest(ui, 'Noted');
	await ui.waitFor(/claude: \/\*Fix it.* \+1 −1 \$0\.25/);
	await kill(ui);
	await untilNothingRuns();

	const again = run([], {cols: 80, rows: 24});
	await again.waitFor('1 task');
	again.press('left');
	await again.waitFor(/claude: \/\*Fix it.* \+1 −1 \$0\.25/);
	again.press('down', 'enter');
	await again.waitFor('Noted');
	await command(again, 'diff');
	await again.waitFor('+two');
	again.type('qsay(session.memory.word.toUpperCase())');
	again.press('enter');
	await again.waitFor('PLUM');
});

test.concurrent('several agents get a task each, side by side, and uncommitted changes are said to stay', async () => {
	const {main, run} = inRepository({'a.txt': 'one\n'}, 'claude', 'codex');
	main.write({'b.txt': ''});
	const ui = run(['claude'], {cols: 160, rows: 40});
	await ui.waitFor('works in');
	await command(ui, 'task claude,codx say(1)');
	await ui.waitFor('Name agents from claude, codex');
	ui.press('ctrl+c');
	await command(ui, 'task claude,codex say("In " + process.cwd().split("-").at(-1))');
	await ui.waitFor('Your uncommitted changes stay behind');
	await ui.waitFor(/In claude.*In codex/);
	expect(worktreesOf(main)).toHaveLength(2);
});

test.concurrent('a refusal keeps what was typed', async () => {
	const ui = inRepository(null).run();
	await ui.waitFor('works in');
	await command(ui, 'task make it faster');
	await ui.waitFor('no commit to start from');
	expect(ui.screen()).toContain('/task make it faster');
});

test.concurrent('a worktree that cannot be made gives the prompt back', async () => {
	const {main, run} = inRepository({'a.txt': 'one\n', '.gitattributes': 'a.txt filter=broken\n'});
	main.sh(
		'git config filter.broken.smudge false; git config filter.broken.clean cat; git config filter.broken.required true',
	);
	const ui = run();
	await ui.waitFor('works in');
	await command(ui, 'task make it faster');
	await ui.waitFor('git worktree failed');
	await ui.waitFor('> make it faster');
	expect(ui.screen()).not.toContain('1 task');
});

test.concurrent('run --task needs no terminal, and the next run shows the reply, the setup and what was copied', async () => {
	const files = {'web/a.txt': 'one\n', '.gitignore': '.env\n', '.worktreeinclude': '.env\n'};
	const {main, folder, run, runPiped, untilNothingRuns} = inRepository(files);
	main.write({'web/.env': 'A=1'});
	const options = {cwd: path.join(folder, 'web'), cols: 160, rows: 40};
	expect(await runPiped(['--setup', 'cp .env made; echo Set"" up'], options)).toMatchObject({code: 0});
	const {code, stdout} = await runPiped(['--task', 'say("Found " + fs.readFileSync("made"))'], options);
	expect([code, stdout]).toEqual([0, `${worktreesOf(main)[0].folder}\n`]);
	await untilNothingRuns();
	const ui = run([], options);
	await ui.waitFor('1 replied');
	ui.press('tab');
	await ui.waitFor('Found A=1');
	ui.press('ctrl+t');
	await ui.waitFor('Set up');
});

test.concurrent('a question that run --task left waiting offers its choices, as any other does', async () => {
	const {main, run, runPiped} = inRepository({'a.txt': 'one\n'});
	expect(await runPiped(['--task', 'say(await touch("b.txt"))'])).toMatchObject({code: 0});
	const ui = run();
	await ui.waitFor('1 waiting');
	ui.press('ctrl+o');
	await ui.waitFor('❯ Yes, once');
	ui.type('y');
	ui.press('enter');
	await ui.waitFor('allow_once');
	expect(worktreesOf(main)[0].read('b.txt')).toBe('');
});

test.concurrent('a setup that fails holds the agent back, and the prompt returns', async () => {
	const {main, run} = inRepository({'a.txt': 'one\n'});
	const ui = run(['--setup', 'exit 7']);
	await ui.waitFor('works in');
	await command(ui, `task ${writes('Fix', 'a.txt', 'two')}`);
	await ui.waitFor('The setup ended with exit 7');
	await ui.waitFor('> /*Fix');
	expect(worktreesOf(main)[0].read('a.txt')).toBe('one\n');
});

test.concurrent('run --task exits 2 for a folder that needs trust or is no repository, and makes nothing', async () => {
	const {main, runPiped} = inRepository({'.claude/settings.json': '{"permissions":{"allow":["Bash"]}}'});
	expect(await runPiped(['--task', 'say(1)'])).toMatchObject({code: 2, stderr: expect.stringContaining('not trusted')});
	expect(main.git('for-each-ref', '--format=%(refname)')).toBe('refs/heads/main');
	fs.rmSync(path.join(main.folder, '.git'), {recursive: true});
	expect(await runPiped(['--task', 'x'])).toMatchObject({code: 2, stderr: expect.stringContaining('needs a git repo')});
	expect(await working().runPiped(['--task', 'x', 'claude=api'])).toMatchObject({code: 2});
});

test.concurrent('a prompt for an agent whose folder another is working in can become a task', async () => {
	const {main, run} = inRepository({'a.txt': 'one\n'}, 'claude', 'codex');
	const ui = run([], {cols: 160, rows: 40});
	await ui.waitFor('works in');
	send(ui, 'say("Bu" + "sy"); await cancelled()');
	await ui.waitFor('Busy');
	ui.press('tab');
	send(ui, writes('Other', 'a.txt', 'two'));
	await ui.waitFor('claude is working in this folder');
	ui.press('enter');
	await ui.waitFor('Wrote two');
	expect([main.read('a.txt'), worktreesOf(main)[0].read('a.txt')]).toEqual(['one\n', 'two\n']);
	expect(ui.screen()).toContain('codex: /*Other');
});
