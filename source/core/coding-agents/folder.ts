// A coding agent can read its folder without asking, so what guards it must be kept elsewhere.
import {existsSync, readlinkSync, realpathSync} from 'node:fs';
import path from 'node:path';
import {findContext} from '../../library/connection/context.js';
import {expandPath} from '../../library/connection/files.js';
import {asInCode, type ConnectOptions, type Env} from '../../library/connection/options.js';
import {Failure} from '../../library/protocol/failure.js';
import {safeLine} from '../text/safe.js';

/** How many links to missing files are followed for one path, so that a loop of them ends. */
const maxLinks = 40;

function linkTarget(file: string): string | undefined {
	try {
		return readlinkSync(file);
	} catch {
		return undefined;
	}
}

/** Where a write to this absolute path would land. It also follows a link to a file that does not exist yet. */
export function realPath(file: string, links = {left: maxLinks}): string {
	if (existsSync(file)) return realpathSync.native(file);
	const parent = realPath(path.dirname(file), links);
	const target = linkTarget(file);
	if (target === undefined || links.left-- <= 0) return path.join(parent, path.basename(file));
	return realPath(path.resolve(parent, target), links);
}

const startsIn = (real: string, folder: string): boolean =>
	path.join(real, path.sep).startsWith(path.join(realPath(path.resolve(folder)), path.sep));

/** Whether a path leads into a folder, or is that folder. */
export const isInside = (file: string, folder: string): boolean => startsIn(realPath(path.resolve(file)), folder);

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
