import {safeLine} from '../../core/text/safe.js';
import {count} from '../../core/text/words.js';
import type {TrustedKeys} from '../../core/trust/trusted-keys.js';
import {Failure} from '../../library/protocol/failure.js';
import {note, print} from '../script/output.js';

type Change = {readonly name?: string; readonly key?: string; readonly remove?: string};

export function runTrust(trusted: TrustedKeys, {name, key, remove}: Change): number {
	const file = trusted.file?.path;
	if (remove !== undefined) {
		const removed = trusted.remove(remove);
		if (removed === 0)
			throw new Failure('invalid', `No key has that name in ${file}. To list them, run: agent-console trust`);
		note(`Removed ${count(removed, 'key')} of ${remove} from ${file}`);
	} else if (name !== undefined && key !== undefined) {
		note(trusted.add(name, key.trim()) ? `Trusted as ${name}, in ${file}` : `That key is trusted as ${name} already.`);
	} else {
		const {entries} = trusted.load();
		const width = entries.reduce((most, entry) => Math.max(most, entry.name.length), 0);
		for (const entry of entries)
			print(`${`${entry.name.padEnd(width)}  ${entry.key}  ${safeLine(entry.comment)}`.trimEnd()}\n`);
		if (entries.length === 0) note(`No key is trusted in ${file}. Add one with: agent-console trust <name> <key>`);
	}

	return 0;
}
