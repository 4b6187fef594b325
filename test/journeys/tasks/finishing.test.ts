import {execFileSync} from 'node:child_process';
import fs from 'node:fs';
import {expect, test} from 'vitest';
import {command, send} from '../../support/console.js';
import {at} from '../../support/git.js';
import {deliberately, inRepository, numbered, untilAtRest, withTask, worktreesOf, writes} from './support.js';

/** Runs the command that the console printed, as the person would. */
function runPrinted({ui, home, folder}) {
	const command = /back: (git [^╭]*)/.exec(ui.screen())?.[1].replace(/\s+/g, ' ');
	execFileSync('sh', ['-c', command], {cwd: folder, env: {...process.env, HOME: home}, stdio: 'pipe'});
}

test.concurrent('/diff turn is the last turn, and /undo takes it back, tells the agent and says how to redo', async () => {
	const user = await withTask();
	const {ui, task} = user;
	send(ui, writes('More', 'b.txt', 'three'));
	await untilAtRest(ui, 'Wrote three');
	await command(ui, 'diff turn');
	await ui.waitFor('+three');
	expect(ui.screen()).not.toContain('+two');
	ui.type('q');
	await command(ui, 'undo');
	await ui.waitFor('To bring its changes back');
	expect(task.files()).toEqual({'a.txt': 'two\n'});
	send(ui, 'say(blocks[0].text)');
	await untilAtRest(ui, 'The user has undone');
	send(ui, 'say(blocks.length + " notes")');
	await untilAtRest(ui, '0 notes');
	runPrinted(user);
	expect(task.files()).toEqual({'a.txt': 'two\n', 'b.txt': 'three\n'});
});

test.concurrent('the agent is told of an undo, also if another was refused since', async () => {
	const {ui} = await withTask();
	await command(ui, 'undo');
	await ui.waitFor('To bring its changes back');
	await command(ui, 'undo');
	await ui.waitFor('No turn has changed a file');
	send(ui, 'say(blocks[0].text)');
	await ui.waitFor('The user has undone');
});

test.concurrent('/merge shows the diff, shows it again if it changed, and then removes the task and its rival', async () => {
	const {main, run, status} = inRepository({'a.txt': 'one\n'}, 'claude', 'codex');
	const ui = run([], {cols: 160, rows: 40});
	await ui.waitFor('works in');
	await command(ui, `task claude,codex ${writes('Fix', 'a.txt', 'two')}`);
	await untilAtRest(ui, /Wrote two.*Wrote two/);
	await command(ui, 'merge Count to two');
	await ui.waitFor('Merge into main?');
	worktreesOf(main)
		.find(({folder}) => folder.endsWith('claude'))
		.write({'late.txt': numbered(100)});
	await deliberately(ui, 'y');
	await ui.waitFor('files changed after the diff was drawn');
	await deliberately(ui, 'y');
	await ui.waitFor('never on screen');
	expect(main.read('a.txt')).toBe('one\n');
	ui.type('y');
	await ui.waitFor('Remove this task and its 1 rival?');
	expect([main.git('log', '--format=%s'), main.read('a.txt')]).toEqual(['Count to two\nStart', 'two\n']);
	ui.type('y');
	await ui.waitFor(/To bring it back.*\n.*To bring it back/);
	expect([worktreesOf(main), main.git('branch'), (await status()).sessions.length]).toEqual([[], '* main', 2]);
});

test.concurrent('a conflict goes to the agent, and never into the main checkout', async () => {
	const {ui, main, task} = await withTask();
	main.commit({'a.txt': 'uno\n'});
	await command(ui, 'merge');
	await ui.waitFor('It conflicts with main in a.txt');
	ui.type('y');
	await untilAtRest(ui, 'Heard: The branch main has moved on');
	expect([task.read('a.txt'), main.read('a.txt')]).toEqual([expect.stringContaining('<<<<<<<'), 'uno\n']);
	await command(ui, 'merge');
	await ui.waitFor('still has the markers of a conflict');
});

test.concurrent('signing can ask at the terminal', async () => {
	const {ui, main} = await withTask({}, each => {
		const ask = 'printf "Passphrase: " > /dev/tty; read word < /dev/tty';
		each.script(
			'.git/sign',
			`while read _; do :; done; ${ask}; printf '\\n[GNUPG:] SIG_CREATED \\n' >&2; echo "$word"`,
		);
		each.sh('git config commit.gpgSign true; git config gpg.program "$PWD/.git/sign"');
	});
	await command(ui, 'merge');
	await ui.waitFor('Merge into main?');
	await deliberately(ui, 'y');
	await ui.waitFor('Passphrase:');
	ui.type('sesame\r');
	await ui.waitFor('Remove this task?');
	expect(main.git('cat-file', 'commit', 'HEAD')).toContain('gpgsig sesame');
});

test.concurrent('/discard names what would be lost, ends an agent at work, and says how to bring the rest back', async () => {
	const user = await withTask({'.gitignore': '.env\n'});
	const {ui, task, root} = user;
	send(ui, 'fs.writeFileSync(".env", ""); fs.writeFileSync("b.txt", "b"); say("Bu" + "sy"); await cancelled()');
	await ui.waitFor('Busy');
	await command(ui, 'undo');
	await ui.waitFor('Its agent is at work');
	ui.press('ctrl+c');
	await command(ui, 'discard');
	await ui.waitFor(/lost\s+for\s+good:\s+\.env/);
	ui.type('y');
	await ui.waitFor('To bring it back');
	expect([task.has('.'), ui.screen().includes('claude: ')]).toEqual([false, false]);
	runPrinted(user);
	const back = at(`${root}/${task.folder.split('/').at(-1)}`);
	expect(back.files()).toEqual({'.gitignore': '.env\n', 'a.txt': 'two\n', 'b.txt': 'b'});
});

test.concurrent('a task whose worktree was removed by hand says so, and can be discarded', async () => {
	const {ui, task, main} = await withTask();
	fs.rmSync(task.folder, {recursive: true});
	send(ui, 'say(1)');
	await untilAtRest(ui, 'is gone');
	await command(ui, 'discard');
	await ui.waitFor('Discard "');
	ui.type('y');
	await ui.waitFor('To bring it back');
	expect(worktreesOf(main)).toEqual([]);
});
