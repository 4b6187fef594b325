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

/** Leaves each of `programs` in `bin/`. The packages' install scripts do not run, so it says where each program is. */
const fromNpm = (packages, programs) => ({
	program: Object.keys(programs)[0],
	commands: [
		['npm', 'install', '--prefix', '.', '--ignore-scripts', '--no-audit', '--no-fund', ...packages],
		['mkdir', 'bin'],
		...Object.entries(programs).map(([name, file]) => ['ln', '-s', `../node_modules/${file}`, `bin/${name}`]),
	],
});

const fromConda = (program, source) => ({
	program,
	commands: [
		['micromamba', 'create', '-qy', '-p', './env', '--override-channels', '-c', 'conda-forge', source],
		['mkdir', 'bin'],
		['ln', '-s', `../env/bin/${program}`, `bin/${program}`],
	],
});

/** Each with its ACP adapter, and the Node that those need. They take 1.5 GB, and run only on Linux. */
const codingAgents = {
	node: fromConda('node', 'nodejs=22.22.3'),
	claude: fromNpm(
		[`@anthropic-ai/claude-code-linux-${process.arch}@2.1.358`, '@agentclientprotocol/claude-agent-acp@0.117.1'],
		{claude: `@anthropic-ai/claude-code-linux-${process.arch}/claude`, 'claude-agent-acp': '.bin/claude-agent-acp'},
	),
	codex: fromNpm(['@openai/codex@0.177.4', '@agentclientprotocol/codex-acp@2.14.1'], {
		codex: '.bin/codex',
		'codex-acp': '.bin/codex-acp',
	}),
	gemini: fromNpm(['@google/gemini-cli@0.72.0'], {gemini: '.bin/gemini'}),
	opencode: fromNpm([`opencode-linux-${process.arch}@1.19.5`], {
		opencode: `opencode-linux-${process.arch}/bin/opencode`,
	}),
};

const peers = {
	nats: goProgram('nats', 'github.com/nats-io/natscli/nats@v0.5.0'),
	'nats-server': goProgram('nats-server', 'github.com/nats-io/nats-server/v2@v2.15.3'),
	python: pythonWith(
		'synadia-ai-agents==0.8.1',
		'synadia-ai-agent-service==0.5.0',
		'synadia-ai-agent-fabric==0.2.0',
		'nats-py==2.17.0',
	),
	promtool,
	zsh: fromConda('zsh', 'zsh=5.9'),
	fish: fromConda('fish', 'fish=4.6.0'),
	node: codingAgents.node,
	'node-20': fromConda('node', 'nodejs=20.20.2'),
	'node-24': fromConda('node', 'nodejs=24.16.0'),
};

export class MissingInstaller extends Error {}

function locate(name) {
	const recipe = peers[name] ?? codingAgents[name];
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
				if (error.code === 'ENOENT') throw new MissingInstaller(`Installing ${name} needs ${command} on the PATH.`);
				throw new Error(error.message);
			}
		}

		writeFileSync(marker, '');
	}

	return path.join(folder, 'bin', program);
}

export const installAll = () => Object.keys(peers).map(install);

/** The folders that hold the coding agents, their adapters and their Node, as a PATH. */
export const installCodingAgents = () => Object.keys(codingAgents).map(name => path.dirname(install(name)));
