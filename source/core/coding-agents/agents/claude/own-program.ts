// The adapter brings a Claude Code of its own, which may have another default model than the one that the person uses.
import {execFile} from 'node:child_process';
import {statSync} from 'node:fs';
import path from 'node:path';
import {promisify} from 'node:util';
import type {Env} from '../../../../library/connection/options.js';
import {findProgram} from '../../../programs/find.js';

/** The adapter cannot hand its settings to an earlier one. */
const oldest = '2.1.328';

/** By the program's path and the time of its file, since an upgrade replaces that. */
const versions = new Map<string, Promise<string | undefined>>();

function versionOf(program: string, env: Env): Promise<string | undefined> {
	const key = `${program} ${statSync(program).ctimeMs}`;
	const version =
		versions.get(key) ??
		promisify(execFile)(program, ['--version'], {env, cwd: '/', timeout: 10_000}).then(
			({stdout}) => /^\d+\.\d+\.\d+/.exec(stdout)?.[0],
			() => undefined,
		);
	versions.set(key, version);
	return version;
}

/** The person's own Claude Code, if the adapter can run it, and the words that say which one runs. */
export async function ownProgram(env: Env): Promise<{program?: string; notes: string[]}> {
	const named = env.CLAUDE_CODE_EXECUTABLE;
	const found = findProgram(named || 'claude', env);
	const program = found && path.resolve(found);
	const version = program && (await versionOf(program, env));
	if (!version) return {notes: []};
	if (named || version.localeCompare(oldest, 'en', {numeric: true}) >= 0) {
		return {program, notes: [`It is your own Claude Code, version ${version}.`]};
	}

	return {
		notes: [`Your Claude Code ${version} is older than ${oldest}, so the adapter runs its own. Run: claude update`],
	};
}
