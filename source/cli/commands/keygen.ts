import {closeSync, fsyncSync, lstatSync, mkdirSync, openSync, rmSync, writeFileSync} from 'node:fs';
import path from 'node:path';
import {cannot, explaining} from '../../core/files/problem.js';
import {configFolder} from '../../core/trust/trusted-keys.js';
import {newUserSeed, signerFromSeed} from '../../library/identity/keys.js';
import {note, print} from '../script/output.js';

export const defaultSeedFile = (): string => path.join(configFolder(process.env), 'key.nk');

/** Writes a new seed, whole or not at all, and gives its public key. */
export function writeSeed(file: string): string {
	const seed = newUserSeed();
	explaining('write', file, () => {
		if (lstatSync(file, {throwIfNoEntry: false}))
			throw cannot('write', file, 'it exists, and may hold a key. Name another file.');
		mkdirSync(path.dirname(file), {recursive: true});
		const descriptor = openSync(file, 'wx', 0o600);
		try {
			writeFileSync(descriptor, `${seed}\n`);
			// Others are about to trust this key, and some disks report that they are full only now.
			fsyncSync(descriptor);
		} catch (error) {
			rmSync(file);
			throw error;
		} finally {
			closeSync(descriptor);
		}
	});
	return signerFromSeed(seed).user;
}

export function runKeygen(file = defaultSeedFile()): number {
	const user = writeSeed(file);
	print(`${user}\n`);
	note(`The secret seed is in ${file}. Share only the public key. Next:
  The server's operator adds the user:  {nkey: ${user}}
  Whoever relies on you runs:           agent-console trust <your name> ${user}
  You go on call with:                  agent-console host --nkey ${file}`);
	return 0;
}
