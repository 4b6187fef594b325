import {execFile} from 'node:child_process';
import {existsSync} from 'node:fs';
import path from 'node:path';
import {promisify} from 'node:util';
import {cacheFolder} from '../../core/files/own-folders.js';
import {Failure, messageOf} from '../../library/protocol/failure.js';
import {unpackWithApt} from './apt.js';

export type FindOptions = {
	readonly minVersion: '2.9' | '2.10';
	/** Told when a download starts, since that takes a while. */
	readonly say: (line: string) => void;
	readonly env?: NodeJS.ProcessEnv;
	readonly systemFolders?: readonly string[];
};

const override = 'AGENT_CONSOLE_NATS_SERVER';
const fileName = 'nats-server';
const installLine =
	process.platform === 'darwin' ? 'brew install nats-server' : 'go install github.com/nats-io/nats-server/v2@latest';

async function isAtLeast(binary: string, minVersion: string): Promise<boolean> {
	const result = await promisify(execFile)(binary, ['--version'], {timeout: 10_000}).catch(() => undefined);
	const version = /nats-server\D+(\d+\.\d+)/.exec(result?.stdout ?? '')?.[1];
	return version !== undefined && version.localeCompare(minVersion, 'en', {numeric: true}) >= 0;
}

/** The path of a nats-server that is new enough. Where the system has none, it tries to unpack one through apt. */
export async function findNatsServer(options: FindOptions): Promise<string> {
	const {minVersion, say, env = process.env, systemFolders = ['/usr/sbin']} = options;
	if (process.platform === 'win32')
		throw new Failure('invalid', 'A private server is watched by /bin/sh, which Windows lacks. Run this in WSL.');
	const wanted = `nats-server ${minVersion} or later`;
	const chosen = env[override];
	if (chosen) {
		if (await isAtLeast(chosen, minVersion)) return chosen;
		throw new Failure('invalid', `${override} is ${chosen}, which is not ${wanted}. Correct it or unset it.`);
	}

	const cached = path.resolve(cacheFolder(env), fileName);
	const folders = [...(env.PATH ?? '').split(path.delimiter), ...systemFolders].filter(path.isAbsolute);
	for (const binary of [...folders.map(folder => path.join(folder, fileName)), cached].filter(existsSync)) {
		if (await isAtLeast(binary, minVersion)) return binary;
	}

	const missing = (why: string) =>
		new Failure('invalid', `This needs ${wanted}${why}. Set ${override} to its path, or install it: ${installLine}`);
	const unpacked = await unpackWithApt(cached, env, () => {
		say(`Found no ${wanted}. Unpacking one through apt, without root, as ${cached}`);
	}).catch(error => {
		throw missing(`, and apt could not fetch it (${messageOf(error)})`);
	});
	if (!unpacked) throw missing('');
	if (!(await isAtLeast(cached, minVersion))) throw missing(', and the one from apt is older or does not run');
	return cached;
}
