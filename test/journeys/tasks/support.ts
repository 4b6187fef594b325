import {symlinkSync} from 'node:fs';
import path from 'node:path';
import {command} from '../../support/console.js';
import {at, repositoryWith} from '../../support/git.js';
import {letPass} from '../../support/wait.js';
import {working} from '../run/support.js';

/** A user whose project is a repository with these files. */
export function inRepository(files, ...agents) {
	const user = working(...(agents.length > 0 ? agents : ['claude']));
	const main = repositoryWith(files, user.folder);
	symlinkSync(main.sh('command -v git'), path.join(user.root, 'bin/git'));
	return {...user, main};
}

/** Presses a key that counts only once the person has had time to see what it is for. */
export async function deliberately(ui, key) {
	await letPass(750);
	ui.press(key);
}

export const numbered = (length, change = {}) =>
	Array.from({length}, (_, at) => `${change[at + 1] ?? `line ${at + 1}`}\n`).join('');

/** A script that writes a file and says so. Its first line gives the task its title. */
export const writes = (title, file, content) =>
	`/*${title}*/ fs.writeFileSync('${file}', '${content}\\n'); say('Wrote ' + '${content}')`;

/** Opens a console, and has a task write `two` into `a.txt`. */
export async function withTask(files = {}, prepare = _ => {}) {
	const user = inRepository({'a.txt': 'one\n', ...files});
	prepare(user.main);
	const ui = user.run([], {cols: 160, rows: 40});
	await ui.waitFor('works in');
	await command(ui, `task ${writes('Fix it', 'a.txt', 'two')}`);
	await untilAtRest(ui, 'Wrote two');
	return {...user, ui, task: worktreesOf(user.main)[0]};
}

export async function untilAtRest(ui, text) {
	await ui.waitFor(text);
	await ui.waitForGone('working');
}

export const worktreesOf = main =>
	[...main.git('worktree', 'list', '--porcelain').matchAll(/^worktree (.*)$/gm)]
		.slice(1)
		.map(([, folder]) => at(folder));
