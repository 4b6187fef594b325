// Installs the programs that the interop tests run, at pinned versions, into the user's cache.
import {execFileSync} from 'node:child_process';
import {createHash} from 'node:crypto';
import {existsSync, mkdirSync, rmSync, writeFileSync} from 'node:fs';
import {homedir} from 'node:os';
import path from 'node:path';

/** Debug information is a good part of a build's time. */
const leanGo = ['-gcflags=all=-dwarf=false', '-ldflags=-s -w'];

/** A recipe names the program that it leaves in `bin/`, and gives the commands, which run in the tool's folder. */
const goProgram = (program, source) => ({program, commands: [['go', 'install', ...leanGo, source]]});

const pythonWith = (...packages) => ({
	program: 'python',
	commands: [
		['python3', '-m', 'venv', '.'],
		['bin/python', '-m', 'pip', 'install', '--quiet', '--disable-pip-version-check', ...packages],
	],
});

/** Prometheus cannot be built with `go install`. This one takes the distribution's version, and needs no root. */
const apt = 'apt-get -qq -o Dir::State::Lists="$PWD/lists" -o Dir::Cache="$PWD" -o Acquire::Languages=none';
const promtool = {
	program: 'promtool',
	commands: [
		['mkdir', '-p', 'lists/partial', 'bin'],
		// Debian 13 gave it a package of its own.
		['sh', '-c', `${apt} update && (${apt} download promtool || ${apt} download prometheus)`],
		['sh', '-c', 'dpkg-deb --extract *.deb package && mv package/usr/bin/promtool bin && rm -r package lists *.deb'],
	],
};

const recipes = {
	nats: goProgram('nats', 'github.com/nats-io/natscli/nats@v0.5.0'),
	'nats-server': goProgram('nats-server', 'github.com/nats-io/nats-server/v2@v2.15.3'),
	python: pythonWith('synadia-ai-agents==0.8.1', 'synadia-ai-agent-service==0.5.0', 'nats-py==2.17.0'),
	promtool,
};

function locate(name) {
	const recipe = recipes[name];
	// A changed recipe gets a new folder, so that an old version is never taken for it.
	const digest = createHash('sha256').update(JSON.stringify(recipe)).digest('hex').slice(0, 8);
	const cache = process.env.XDG_CACHE_HOME || path.join(homedir(), '.cache');
	return {...recipe, folder: path.resolve(cache, 'agent-console/tools', `${name}-${digest}`)};
}

/** The path of a tool's program, which is installed first if need be. */
export function install(name) {
	const {program, commands, folder} = locate(name);
	const marker = path.join(folder, 'installed');
	if (!existsSync(marker)) {
		console.error(`Installing ${name} into ${folder}`);
		rmSync(folder, {recursive: true, force: true});
		mkdirSync(folder, {recursive: true});
		const env = {...process.env, GOBIN: path.join(folder, 'bin'), CGO_ENABLED: '0'};
		for (const [command, ...args] of commands) {
			try {
				execFileSync(command, args, {cwd: folder, env, stdio: 'pipe'});
			} catch (error) {
				throw new Error(error.code === 'ENOENT' ? `Installing ${name} needs ${command} on the PATH.` : error.message);
			}
		}

		writeFileSync(marker, '');
	}

	return path.join(folder, 'bin', program);
}

export const installAll = () => Object.keys(recipes).map(install);
