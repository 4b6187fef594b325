// The background processes that `run` has left under a scratch home. Every program that pty.ts starts is followed by
// `stopBackground`, so no test has to think of them.
import {once} from 'node:events';
import {existsSync, readdirSync, statSync} from 'node:fs';
import {connect} from 'node:net';
import path from 'node:path';

/** The folders in which `run` keeps each project's state. */
export function projectFoldersOf({HOME, XDG_STATE_HOME = path.join(HOME, '.local/state')}) {
	const parent = path.join(XDG_STATE_HOME, 'agent-console/run');
	return existsSync(parent) ? readdirSync(parent).map(name => path.join(parent, name)) : [];
}

/** Sends one message to a project's process, and gives its first answer, or nothing once it has gone. */
export async function askBackground(folder, message) {
	if (!existsSync(path.join(folder, 'run.sock')) || !statSync(folder).isDirectory()) return undefined;
	const before = process.cwd();
	// The whole path may be too long for a socket.
	process.chdir(folder);
	const socket = connect('run.sock');
	process.chdir(before);
	socket.write(`${JSON.stringify(message)}\n`);
	const [answer] = await Promise.race([once(socket, 'data'), once(socket, 'end')]).catch(() => []);
	socket.destroy();
	return answer && JSON.parse(String(answer).split('\n')[0]);
}

/** Resolves once they have all ended, with their servers and agents. */
export async function stopBackground(env) {
	await Promise.all(projectFoldersOf(env).map(folder => askBackground(folder, {type: 'stop'})));
}
