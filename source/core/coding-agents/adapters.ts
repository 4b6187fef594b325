// Some agents speak ACP only through an adapter, which `run` can keep in the user's cache.
import {execFile} from 'node:child_process';
import {mkdirSync, mkdtempSync} from 'node:fs';
import {rename, rm} from 'node:fs/promises';
import path from 'node:path';
import {promisify} from 'node:util';
import type {Env} from '../../library/connection/options.js';
import {Failure} from '../../library/protocol/failure.js';
import {cacheFolder} from '../files/own-folders.js';
import {explaining} from '../files/problem.js';
import {findProgram} from '../programs/find.js';
import {safeLine} from '../text/safe.js';
import type {KnownAgent} from './agents/kind.js';

export const pinnedPackage = ({release}: KnownAgent): string => `${release.package}@${release.version}`;

export const adapterFolder = ({command, release: {version}}: KnownAgent, env: Env): string =>
	path.resolve(cacheFolder(env), 'adapters', `${command[0]}-${version}`);

/** The agent as it can be started here. A program on the PATH comes before one in the cache. */
export function withCachedAdapter(known: KnownAgent, env: Env): KnownAgent {
	const [program, ...args] = known.command;
	const cached = path.join(adapterFolder(known, env), 'node_modules', '.bin', program);
	return !findProgram(program, env) && findProgram(cached, env) ? {...known, command: [cached, ...args]} : known;
}

/** Installs the pinned adapter with the user's npm, and runs none of its install scripts. */
export async function installAdapter(known: KnownAgent, env: Env, signal: AbortSignal): Promise<void> {
	const target = adapterFolder(known, env);
	// It is renamed into place once whole, so that an install that was cut short is never taken for one.
	const folder = explaining('install into', target, () => {
		mkdirSync(path.dirname(target), {recursive: true});
		return mkdtempSync(`${target}-installing-`);
	});
	const args = ['install', '--prefix', folder, '--ignore-scripts', '--no-audit', '--no-fund', pinnedPackage(known)];
	try {
		await promisify(execFile)('npm', args, {cwd: folder, env, signal, killSignal: 'SIGKILL'}).catch(error => {
			signal.throwIfAborted();
			const said = safeLine(error.stderr?.trim().split('\n').slice(0, 3).join(' ') || error.message, 400);
			const remedy = `To try by hand, run: npm install --global ${pinnedPackage(known)}`;
			throw new Failure('invalid', `npm could not install the adapter for ${known.title} (${said}). ${remedy}`);
		});
		// Another `run` may have installed it meanwhile.
		if (withCachedAdapter(known, env) !== known) return;
		await rm(target, {recursive: true, force: true});
		await rename(folder, target);
	} finally {
		await rm(folder, {recursive: true, force: true, maxRetries: 3});
	}
}
