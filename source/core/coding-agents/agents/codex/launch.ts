// In its `read-only` mode, Codex reads every file unasked, so a sender could fetch its seed or another's conversation.
// This gives it a permission profile that reads only its folder and the system's files. A list of denied files would
// not do: Codex then keeps even approved commands off the network.
import {existsSync, realpathSync} from 'node:fs';
import {createRequire} from 'node:module';
import path from 'node:path';
import {parse} from 'smol-toml';
import {homeOf, readText} from '../../../../library/connection/files.js';
import type {Env} from '../../../../library/connection/options.js';
import {ifReadable} from '../../../files/disk.js';
import {cannot} from '../../../files/problem.js';
import {findProgram} from '../../../programs/find.js';
import {shellWord} from '../../../programs/shell-word.js';
import {settingsIn, writeAgentFile} from '../../agent-settings.js';
import type {Launch, Start} from '../kind.js';
import {codexHomeOf} from './home.js';

const profile = 'read-only-folder';
const confinedMode = `permission-profile:${profile}`;

/** Unlike the adapter's own modes, a profile would take these from the user's settings. */
const askingSettings = {approval_policy: 'on-request', approvals_reviewer: 'user'};

/** Those of the system's folders, which every profile must let a command read, where people also keep seeds. */
const systemFolders = ['/etc', '/usr'];

/** A file of an npm package, as `importer` would find it. */
const packageFile = (name: string, importer: string): string | undefined =>
	ifReadable(() => createRequire(realpathSync(importer)).resolve(name));

/** The Codex that the adapter would start. */
function codexProgram({command, env}: Start): string | undefined {
	if (env.CODEX_PATH) return findProgram(env.CODEX_PATH, env);
	const adapter = findProgram(command[0], env);
	return (adapter && packageFile('@openai/codex/bin/codex.js', adapter)) ?? findProgram('codex', env);
}

/** What a sandboxed command needs to read of Codex itself: its binary, which sets up the sandbox, and its skills. */
function ownFiles(program: string, env: Env): string[] {
	const binaries = packageFile(`@openai/codex-${process.platform}-${process.arch}/package.json`, program);
	const skills = [codexHomeOf(env), path.join(homeOf(env), '.agents')].map(folder => path.join(folder, 'skills'));
	return [binaries ? path.dirname(binaries) : realpathSync(program), ...skills].filter(file => existsSync(file));
}

/** The profile that one of Codex's settings files selects. */
function profileIn(file: string): unknown {
	if (!existsSync(file)) return undefined;
	const text = readText(file, "Codex's settings file");
	try {
		return parse(text).default_permissions;
	} catch {
		// The parser's message quotes the file, which may hold a token.
		throw cannot('read', file, 'it is not valid TOML. Run codex by itself to see where.');
	}
}

/** A session that starts in the user's own profile keeps the files that it denies, whichever profile follows. */
function sessionSettings(folder: string, env: Env): string {
	const given = settingsIn('CODEX_CONFIG', env);
	const files = [path.join(folder, '.codex'), codexHomeOf(env), '/etc/codex'].map(each =>
		path.join(each, 'config.toml'),
	);
	return JSON.stringify({default_permissions: files.map(profileIn).find(Boolean), ...given, ...askingSettings});
}

/** The adapter offers only the profiles that Codex has at its start, and cannot pass one on. So a script does. */
function writeLauncher(program: string, readable: readonly string[], env: Env): string {
	const files = [':minimal', ':workspace_roots', ...readable].map(file => `${JSON.stringify(file)}="read"`);
	const settings = [
		`permissions.${profile}.filesystem={${files.join(',')}}`,
		`default_permissions=${profile}`,
		...Object.entries(askingSettings).map(setting => setting.join('=')),
	];
	const script = `#!/bin/sh\nexec ${shellWord(program)} "$@" ${settings.map(each => `-c ${shellWord(each)}`).join(' ')}\n`;
	return writeAgentFile('start-codex', script, env);
}

export function launch(start: Start): Launch {
	const {command, folder, env, mode = confinedMode} = start;
	const isToBeConfined = start.separatesSenders && !start.isWrapped && mode === confinedMode;
	const program = isToBeConfined ? codexProgram(start) : undefined;
	if (!program) {
		const unasked = 'any command in a sandbox that cannot write, but can read every file that you can';
		const notes = isToBeConfined ? ['To keep Codex to its folder, set CODEX_PATH to the codex program.'] : [];
		return {command, env, guarantee: {askingModes: ['read-only'], unasked, notes}};
	}

	const launcher = writeLauncher(path.resolve(program), ownFiles(program, env), env);
	return {
		command,
		env: {...env, CODEX_PATH: launcher, CODEX_CONFIG: sessionSettings(folder, env)},
		guarantee: {
			askingModes: [confinedMode],
			unasked: "any command in a sandbox that cannot write, and reads only its folder and the system's files",
			readsAlso: systemFolders,
		},
	};
}
