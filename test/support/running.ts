import {mkdirSync, realpathSync, symlinkSync, writeFileSync} from 'node:fs';
import path from 'node:path';
import {agentNamed} from '../../source/core/coding-agents/agents/known.js';
import {temporaryFolder} from './cleanup.js';
import {type ConsoleOptions, runCli, startConsole} from './pty.js';

const script = path.resolve(import.meta.dirname, 'scripted-acp-agent.js');

const askingModes = {
	claude: ['default', 'plan'],
	codex: ['read-only'],
	gemini: ['default', 'plan'],
	opencode: ['build', 'plan'],
};

/** A shell script that stands in for a known agent's ACP command. */
export const standIn = (name, quirks = {}) =>
	`#!/bin/sh\nexec '${process.execPath}' '${script}' '${JSON.stringify({modes: askingModes[name], ...quirks})}'\n`;

/** A user with a project called `shop`, whose PATH has the scripted agent under these names, and no real one. */
export function userWith(...names) {
	const root = realpathSync(temporaryFolder());
	const [home, folder, bin, temporary] = ['home', 'shop', 'bin', 'tmp'].map(name => path.join(root, name));
	for (const each of [home, folder, bin, temporary]) mkdirSync(each);
	const install = (program, content) => writeFileSync(path.join(bin, program), content, {mode: 0o755});
	for (const name of names) install(agentNamed(name).command[0], standIn(name));
	for (const program of ['rm', 'mkdir', 'cp', 'sleep', 'ps', 'grep', 'cut'])
		symlinkSync(`/bin/${program}`, path.join(bin, program));
	const env = {HOME: home, PATH: bin, TMPDIR: temporary};
	const optionsOf = (options: ConsoleOptions) => ({cwd: folder, ...options, env: {...env, ...options.env}});
	return {
		root,
		home,
		folder,
		temporary,
		install,
		run: (args = [], options = {}) => startConsole({...optionsOf(options), args: ['run', ...args]}),
		runPiped: (args = [], options = {}) => runCli(['run', ...args], optionsOf(options)),
	};
}
