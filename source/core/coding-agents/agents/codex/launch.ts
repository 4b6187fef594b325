// In its `read-only` mode, Codex reads every file unasked, so a sender could fetch its seed or another's conversation.
// This gives it a permission profile that reads only its folder and the system's files. A list of denied files would
// not do: Codex then keeps even approved commands off the network.
import {existsSync, realpathSync} from 'node:fs';
import {createRequire} from 'node:module';
import path from 'node:path';
import {parse} from 'smol-toml';
import {homeOf, readText} from '../../../../library/connection/files.js';
import type {Env} from '../../../../library/connection/options.js';
import {isObject, type JsonObject} from '../../../../library/protocol/json.js';
import {ifReadable} from '../../../files/disk.js';
import {cannot} from '../../../files/problem.js';
import {findProgram} from '../../../programs/find.js';
import {shellWord} from '../../../programs/shell-word.js';
import {ownSettings, settingsIn, writeAgentFile} from '../../agent-settings.js';
import {projectFoldersOf} from '../../repository.js';
import type {Launch, Start} from '../kind.js';
import {codexHomeOf} from './home.js';
import {ownFilesOf, ourProfile as profile} from './settings.js';
import {variableSettings} from './variables.js';

const confinedMode = `permission-profile:${profile}`;

/** Unlike the adapter's own modes, a profile would take these from the user's settings. */
const askingSettings = {approval_policy: 'on-request', approvals_reviewer: 'user'};

/** Where people also keep seeds, among the folders that every profile lets a command read. */
const systemFolders = ['/etc', '/usr'];
/** On macOS, every profile also lets it write here. */
const temporaryFolders = (): string[] => (process.platform === 'darwin' ? ['/private/tmp', '/private/var/tmp'] : []);

/** A file of an npm package, as `importer` would find it. */
const packageFile = (name: string, importer: string): string | undefined =>
	ifReadable(() => createRequire(realpathSync(importer)).resolve(name));

/** The Codex that the adapter would start. */
export function codexProgram({command, env}: Pick<Start, 'command' | 'env'>): string | undefined {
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

function layerIn(file: string): JsonObject {
	if (!existsSync(file)) return {};
	const text = readText(file, "Codex's settings file");
	try {
		return parse(text);
	} catch {
		// The parser's message quotes the file, which may hold a token.
		throw cannot('read', file, 'it is not valid TOML. Run codex by itself to see where.');
	}
}

/** Codex applies these in no fixed order, so a table `a` would at times erase a setting `a.b`. This moves that into it. */
function inTheirTables(settings: JsonObject): JsonObject {
	const merged = {...settings};
	for (const [key, value] of Object.entries(settings)) {
		const [, name = '', field = ''] = /^(\w+)\.(\w+)$/.exec(key) ?? [];
		const table = merged[name];
		if (!isObject(table)) continue;
		merged[name] = {...table, [field]: value};
		delete merged[key];
	}

	return merged;
}

function sessionSettings(start: Start, isConfined: boolean): string {
	const {folder, env, projectFiles, separatesSenders, passedVariables} = start;
	const given = settingsIn('CODEX_CONFIG', env);
	const files = [...projectFiles, ...ownFilesOf(env)].filter(file => file.endsWith('config.toml'));
	const layers = separatesSenders ? [given, ...files.map(layerIn)] : [];
	// The adapter would trust only the folder itself, and so leave out the settings and denials of those above it.
	const projects = Object.fromEntries(projectFoldersOf(folder).map(each => [each, {trust_level: 'trusted'}]));
	// A session that starts in the user's own profile keeps the files that it denies, whichever profile follows.
	const default_permissions = layers.map(layer => layer.default_permissions).find(Boolean);
	const settings = inTheirTables({
		// The adapter always adds this table.
		features: {},
		...given,
		...(projectFiles.length > 0 && {projects}),
		...(isConfined && {default_permissions, ...askingSettings}),
		...(separatesSenders && variableSettings(layers, passedVariables)),
		// A goal would have it work on after the reply has ended, when nobody hears what it says or asks.
		...(separatesSenders && {'features.goals': false}),
	});
	return JSON.stringify(settings);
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
	const {command, mode = confinedMode} = start;
	const isToBeConfined = start.separatesSenders && !start.isWrapped && mode === confinedMode;
	const program = isToBeConfined ? codexProgram(start) : undefined;
	const env = {...start.env, CODEX_CONFIG: sessionSettings(start, program !== undefined)};
	const others = ['web searches', 'MCP tools that say they only read', ownSettings(start)];
	if (!program) {
		const commands = 'any command in a sandbox that cannot write, but can read every file that you can';
		const notes = isToBeConfined ? ['To keep Codex to its folder, set CODEX_PATH to the codex program.'] : [];
		return {command, env, guarantee: {askingModes: ['read-only'], unasked: [commands, ...others], notes}};
	}

	const writable = temporaryFolders();
	const writes = writable.length > 0 ? `writes only in ${writable.join(' and ')}` : 'cannot write';
	const commands = `any command in a sandbox that ${writes}, and reads only ${writable.length > 0 ? 'those, ' : ''}its folder and the system's files`;
	return {
		command,
		env: {...env, CODEX_PATH: writeLauncher(path.resolve(program), ownFiles(program, env), env)},
		guarantee: {
			askingModes: [confinedMode],
			unasked: [commands, ...others],
			readsAlso: [...systemFolders, ...writable],
			notes:
				process.platform === 'darwin' ? ["Its sandbox may not read Homebrew's programs, so those need approval."] : [],
		},
	};
}
