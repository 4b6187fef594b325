import {execFile} from 'node:child_process';
import {mkdir, mkdtemp, readdir, rename, rm, writeFile} from 'node:fs/promises';
import path from 'node:path';
import {promisify} from 'node:util';

const keyring = '/usr/share/keyrings/debian-archive-keyring.gpg';

/**
 * Debian 12 packages only 2.9, so there the next release's package comes from the same mirror.
 * Returns the apt options that say so, or none on any other system.
 */
async function newerSource(configuredUris: string, folder: string): Promise<string[]> {
	const mirror = /^'(.*)\/dists\/bookworm\/InRelease'/m.exec(configuredUris)?.[1];
	if (!mirror) return [];
	const list = path.join(folder, 'sources.list');
	await writeFile(list, `deb [signed-by=${keyring}] ${mirror} trixie main\n`);
	return [`Dir::Etc::SourceList=${list}`, 'Dir::Etc::SourceParts=-'];
}

/** Puts the distribution's nats-server at `target`, leaving apt's own state alone. False where there is no apt. */
export async function unpackWithApt(target: string, env: NodeJS.ProcessEnv, onStart: () => void): Promise<boolean> {
	async function run(command: string, args: string[], cwd?: string): Promise<string> {
		const {stdout} = await promisify(execFile)(command, args, {cwd, env, timeout: 300_000}).catch(error => {
			throw new Error(error.stderr?.trim().split('\n').at(-1) || `${command} failed`);
		});
		return stdout;
	}

	const configuredUris = await run('apt-get', ['update', '--print-uris']).catch(() => undefined);
	if (configuredUris === undefined) return false;
	onStart();

	// Each run works in a folder of its own and ends with a rename, so two at once cannot see half a binary.
	await mkdir(path.dirname(target), {recursive: true});
	const folder = await mkdtemp(`${target}-unpacking-`);
	try {
		await mkdir(path.join(folder, 'lists', 'partial'), {recursive: true});
		const options = [
			...(await newerSource(configuredUris, folder)),
			`Dir::State::Lists=${folder}/lists`,
			`Dir::Cache=${folder}`,
			'Dir::State::status=/dev/null',
			'Acquire::Languages=none',
		].flatMap(option => ['-o', option]);
		await run('apt-get', ['-qq', ...options, 'update'], folder);
		await run('apt-get', ['-qq', ...options, 'download', 'nats-server'], folder);
		const archive = (await readdir(folder)).find(name => name.endsWith('.deb'));
		if (!archive) throw new Error('it downloaded no package');
		await run('dpkg-deb', ['--extract', archive, 'package'], folder);
		await rename(path.join(folder, 'package/usr/sbin/nats-server'), target);
		return true;
	} finally {
		await rm(folder, {recursive: true, force: true});
	}
}
