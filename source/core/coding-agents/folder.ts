// A coding agent can read its folder without asking, so what guards it must be kept elsewhere.
import {existsSync} from 'node:fs';
import path from 'node:path';
import {findContext} from '../../library/connection/context.js';
import {expandPath} from '../../library/connection/files.js';
import {asInCode, type ConnectOptions, type Env} from '../../library/connection/options.js';
import {Failure} from '../../library/protocol/failure.js';
import {targetOf} from '../files/disk.js';
import {safeLine} from '../text/safe.js';

/** Whether a path leads into a folder, or is that folder. */
export const isInside = (file: string, folder: string): boolean =>
	path.join(targetOf(file), path.sep).startsWith(path.join(targetOf(folder), path.sep));

/** The files with a seed or a private key that these options, the variables or the context name. */
export function loginFiles(options: ConnectOptions, env: Env): string[] {
	const layers = [options, findContext(options, env, asInCode)?.layer ?? {}];
	const variables = ['NATS_CREDS', 'NATS_CREDENTIALS', 'NATS_NKEY', 'NATS_NKEY_SEED_FILE', 'NATS_SEED', 'NATS_KEY'];
	return [
		...layers.flatMap(({creds, nkey, seed, tlskey}) => [creds, nkey, seed, tlskey]),
		...variables.map(name => env[name]),
	]
		.flatMap(value => (value ? [expandPath(value.replace(/^file:\/\//i, ''), env, name => env[name] ?? '')] : []))
		.filter(file => existsSync(file));
}

/** Throws if the agent could read or change one of these. Each list is under the words for what it holds. */
export function refuseInside(folder: string, paths: Readonly<Record<string, readonly (string | undefined)[]>>): void {
	// A link in the folder could be pointed elsewhere, even if its target is outside.
	const isInReach = (file: string): boolean => isInside(file, folder) || isInside(path.dirname(file), folder);
	for (const [what, files] of Object.entries(paths)) {
		const found = files.find(file => file !== undefined && isInReach(path.resolve(file)));
		if (found === undefined) continue;
		throw new Failure(
			'invalid',
			`The ${what} ${safeLine(found)} is inside the agent's folder, ${safeLine(folder)}, where the agent could read or change it. Move it out, or start in another folder.`,
		);
	}
}
