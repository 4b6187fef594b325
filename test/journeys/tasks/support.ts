import {symlinkSync} from 'node:fs';
import path from 'node:path';
import {repositoryWith} from '../../support/git.js';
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
