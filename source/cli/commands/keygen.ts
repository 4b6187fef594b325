import {lstatSync, mkdirSync, writeFileSync} from 'node:fs';
import path from 'node:path';
import {cannot, explaining} from '../../core/files/problem.js';
import {configFolder} from '../../core/trust/trusted-keys.js';
import {newUserSeed, signerFromSeed} from '../../library/identity/keys.js';
import {note, print} from '../script/output.js';

export function runKeygen(file = path.join(configFolder(process.env), 'key.nk')): number {
	const seed = newUserSeed();
	const {user} = signerFromSeed(seed);
	explaining('write', file, () => {
		if (lstatSync(file, {throwIfNoEntry: false}))
			throw cannot('write', file, 'it exists, and may hold a key. Name another file.');
		mkdirSync(path.dirname(file), {recursive: true});
		writeFileSync(file, `${seed}\n`, {flag: 'wx', mode: 0o600});
	});
	print(`${user}\n`);
	note(`The secret seed is in ${file}. Share only the public key. Next:
  The server's operator adds the user:  {nkey: ${user}}
  Whoever relies on you runs:           agent-console trust <your name> ${user}
  You go on call with:                  agent-console host --nkey ${file}`);
	return 0;
}
