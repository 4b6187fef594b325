// Installs the real coding agents, and runs their tests in a network namespace that has only loopback.
// Arguments go to vitest. With `--by-hand [command]`, it runs a shell or that command among the agents instead,
// and with `--bench [name...]` it runs the benchmark.
import {spawnSync} from 'node:child_process';
import path from 'node:path';
import {root} from './root.js';
import {install, installCodingAgents, MissingInstaller} from './tools.js';

// A user namespace lets someone who is not root make the network one. Debian keeps `ip` off such a user's PATH.
const isolate = ['--map-root-user', '--net', 'sh', '-c', 'PATH=$PATH:/usr/sbin ip link set lo up && exec "$@"', 'sh'];

function skip(reason) {
	console.error(`SKIPPED: every test in test/interop/coding-agents. ${reason}`);
	process.exit(0);
}

function installed() {
	try {
		return {
			AGENT_CONSOLE_CODING_AGENTS: installCodingAgents().join(path.delimiter),
			// Nothing can be fetched from inside the namespace.
			AGENT_CONSOLE_NATS_SERVER: process.env.AGENT_CONSOLE_NATS_SERVER ?? install('nats-server'),
		};
	} catch (error) {
		if (error instanceof MissingInstaller) skip(error.message);
		throw error;
	}
}

const trial = spawnSync('unshare', [...isolate, 'true'], {encoding: 'utf8'});
if (trial.status !== 0) {
	skip(
		`They need Linux, with \`unshare\`, \`ip\` and network namespaces: ${trial.error?.message ?? trial.stderr.trim()}`,
	);
}

const args = process.argv.slice(2);
const other = {
	'--by-hand': 'test/interop/coding-agents/support/by-hand.js',
	'--bench': 'bench/run.js',
}[args[0]];
const script = other
	? [other, ...args.slice(1)]
	: ['node_modules/vitest/vitest.mjs', 'run', '--mode', 'coding-agents', ...args];
const options = {cwd: root, env: {...process.env, ...installed()}, stdio: 'inherit'};
process.exitCode = spawnSync('unshare', [...isolate, process.execPath, ...script], options).status ?? 1;
