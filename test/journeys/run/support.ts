import {existsSync, readdirSync, readFileSync, writeFileSync} from 'node:fs';
import path from 'node:path';
import {askBackground, projectFoldersOf} from '../../support/background.js';
import {send} from '../../support/console.js';
import {processesAt} from '../../support/processes.js';
import {userWith} from '../../support/running.js';
import {until} from '../../support/wait.js';

/** A step of a script, which waits until the test calls `go()`. */
export const pause = 'while (!fs.existsSync("../go")) await new Promise(resolve => setTimeout(resolve, 20));';

/** A user with these agents, and the ways in which a test looks behind their console. */
export function working(...names) {
	const user = userWith(...names);
	const stateFolder = () => projectFoldersOf({HOME: user.home})[0];
	const status = () => askBackground(stateFolder(), {type: 'status'});
	const processes = () => processesAt(user.home);
	return {
		...user,
		stateFolder,
		status,
		processes,
		go: () => writeFileSync(path.join(user.root, 'go'), ''),
		has: file => existsSync(path.join(user.folder, file)),
		untilState: state => until(async () => (await status())?.sessions.some(each => each.state === state)),
		untilNothingRuns: () => until(() => processes().length === 0),

		/** Opens a console, and sends it a prompt. */
		async start(script, args = [], options = {}) {
			const ui = user.run(args, options);
			await ui.waitFor('works in');
			send(ui, script);
			return ui;
		},

		/** What history holds, as records. */
		history: () =>
			readdirSync(stateFolder())
				.filter(name => name.endsWith('.jsonl'))
				.flatMap(name => readFileSync(path.join(stateFolder(), name), 'utf8').trim().split('\n'))
				.map(line => JSON.parse(line)),
	};
}

export const textOf = records =>
	records
		.map(({type, text}) => (type === 'text' ? text : ''))
		.join('')
		.replaceAll('\n\n', '');

export async function kill(ui, signal = 'SIGKILL') {
	ui.signal(signal);
	await ui.exited;
}

export function answer(ui, text) {
	ui.press('ctrl+o');
	send(ui, text);
}
