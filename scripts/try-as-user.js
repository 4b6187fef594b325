// Runs an installed program's demo in a terminal, as a user who is not root.
import {chownSync, cpSync, mkdtempSync, realpathSync} from 'node:fs';
import path from 'node:path';
import pty from '@lydell/node-pty';
import {install} from './tools.js';

const nobody = 65_534;
const patienceMs = 60_000;

/** That user may not enter the cache of tools, so the program and its shared libraries are copied to `folder`. */
function copyOf(tool, folder) {
	const program = realpathSync(install(tool));
	const [from, to] = [path.resolve(program, '../..'), path.join(folder, tool)];
	const filter = file => !/^(?:include|share|lib.node_modules)$/.test(path.relative(from, file));
	cpSync(from, to, {recursive: true, verbatimSymlinks: true, filter});
	return path.join(to, path.relative(from, program));
}

/** Resolves once the demo has asked its first question, and has then ended on a signal. */
export async function tryAsUser(program, nodeTool, folder) {
	const home = mkdtempSync(path.join(folder, 'home-'));
	const user = process.getuid() === 0 ? {uid: nobody, gid: nobody} : {};
	if (user.uid) chownSync(home, nobody, nobody);
	const server = copyOf('nats-server', folder);
	// These builds of Node would look for OpenSSL's settings where they were installed.
	const env = {HOME: home, PATH: '/usr/bin:/bin', AGENT_CONSOLE_NATS_SERVER: server, OPENSSL_CONF: '/dev/null'};
	const demo = pty.spawn(copyOf(nodeTool, folder), [program, 'demo'], {...user, env, cwd: home, cols: 120, rows: 30});
	const timer = setTimeout(() => demo.kill('SIGKILL'), patienceMs);
	let output = '';
	const hasAsked = () => output.includes('1 waiting');
	const listening = demo.onData(data => {
		output += data;
		if (!hasAsked()) return;
		listening.dispose();
		demo.kill('SIGTERM');
	});
	await new Promise(resolve => demo.onExit(resolve));
	clearTimeout(timer);
	if (!hasAsked()) throw new Error(`The demo never asked:\n${output.slice(-2000)}`);
}
