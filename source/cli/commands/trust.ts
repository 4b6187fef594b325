import {safeLine} from '../../core/text/safe.js';
import {count} from '../../core/text/words.js';
import {addKey, removeFromList, retireKey, setGroup} from '../../core/trust/changes.js';
import {askersGroup, officialGroup, serverConfigOf} from '../../core/trust/server-config.js';
import type {TrustedKeys} from '../../core/trust/trusted-keys.js';
import {definitionOf} from '../../library/approvals/key-lines.js';
import type {KeyList} from '../../library/approvals/key-list.js';
import {checkPolicy} from '../../library/approvals/policy.js';
import {normalized} from '../../library/approvals/who.js';
import {isUserKey} from '../../library/identity/keys.js';
import {Failure, messageOf} from '../../library/protocol/failure.js';
import {nearMiss} from '../../library/protocol/near-miss.js';
import {note, print} from '../script/output.js';

function list(keys: KeyList): void {
	const {lines, origin} = keys;
	const width = lines.reduce((most, {name}) => Math.max(most, name.length), 0);
	for (const line of lines)
		print(`${`${line.name.padEnd(width)}  ${definitionOf(line)}  ${safeLine(line.comment)}`.trimEnd()}\n`);
	if (lines.length === 0) note(`No key is trusted in ${origin}. Add one with: agent-console trust <name> <key>`);
	for (const {name, members} of keys.groups) {
		const unknown = members.filter(member => !keys.knows(member));
		if (unknown.length > 0) note(`${name} lists ${unknown.join(', ')}, whom the list lacks, so they are never asked.`);
	}
}

/** Says what a group now is, and whether it can still approve anything. */
function reportGroup(name: string, keys: KeyList): void {
	const group = keys.group(name);
	if (!group) return;
	note(`${name} is now ${group.need ? '' : 'all of '}${definitionOf(group) || 'nobody'}.`);
	warnIfTooFew(name, keys);
}

function warnIfTooFew(group: string, keys: KeyList): void {
	try {
		checkPolicy({from: [group]}, keys);
	} catch (error) {
		note(messageOf(error));
	}
}

function add(trusted: TrustedKeys, name: string, key: string): void {
	const {before, after} = addKey(trusted, name, key);
	if (after === before) note(key === '-' ? `${name} is known already.` : `That key is trusted as ${name} already.`);
	else if (key === '-') note(`${name} is known, with no key, in ${after.origin}`);
	else {
		note(`Trusted as ${name}, in ${after.origin}`);
		for (const earlier of before.entries.filter(entry => entry.name === name))
			note(`An earlier key of ${name} still counts. If it is lost, run: agent-console trust --retire ${earlier.key}`);
	}
}

function remove(trusted: TrustedKeys, who: string): void {
	const {before, after} = removeFromList(trusted, who);
	const {origin} = before;
	if (after === before) {
		const meant = nearMiss(who, [...before.names, ...before.groups.map(({name}) => name)]);
		const remedy = meant ? `Did you mean ${meant}?` : 'To list them, run: agent-console trust';
		throw new Failure('invalid', `There is no such name or key in ${origin}. ${remedy}`);
	}

	const gone = before.withRetired.entries.length - after.withRetired.entries.length;
	// A program's key is often its owner's, who is not meant when the program is removed.
	const removedKeys = who.includes('/') || before.group(who) ? [] : before.keysOf(who);
	if (isUserKey(who)) note(`Removed the key ${before.describe(who)} from ${origin}`);
	else note(`Removed ${gone > 0 ? `${count(gone, 'key')} of ` : ''}${who} from ${origin}`);
	for (const {name, key} of after.entries.filter(entry => removedKeys.includes(entry.key)))
		note(`That key still counts as ${name}. To end that too, run: agent-console trust --remove ${key}`);
	for (const {name, members} of before.groups) {
		if (members.includes(who)) reportGroup(name, after);
		else if (before.admits([name], who)) warnIfTooFew(name, after);
	}
}

function retire(trusted: TrustedKeys, key: string): void {
	const {before, after} = retireKey(trusted, key);
	if (after === before) note(`That key was retired at ${before.retiredAt(key)}.`);
	else note(`Retired the key ${before.describe(key)} in ${after.origin}. Only audit counts what it has signed so far.`);
	note(`A thief could backdate a signature. If it may have been stolen, run: agent-console trust --remove ${key}`);
	for (const {name} of before.groups) if (before.admits([name], key)) warnIfTooFew(name, after);
}

/** `words` are a name and a key, a group and its definition, or none. */
export function runTrust(
	trusted: TrustedKeys,
	words: readonly string[],
	flags: {readonly remove?: string; readonly retire?: string},
): number {
	const [name, ...rest] = words.map(normalized);
	const definition = rest.join(' ').trim();
	if (flags.remove !== undefined) remove(trusted, normalized(flags.remove.trim()));
	else if (flags.retire !== undefined) retire(trusted, flags.retire.trim());
	else if (name === undefined) list(trusted.load());
	else if (!name.startsWith('@') || isUserKey(definition)) add(trusted, name, definition);
	else reportGroup(name, setGroup(trusted, name, definition).after);
	return 0;
}

/** nats-server refuses this line. After `> team.conf`, an empty file would start a server that lets everyone in. */
const unusableConfig = 'failed: "agent-console trust --server-config gave an error. Mend that, and run it again."\n';

export function printServerConfig(trusted: TrustedKeys, keepsReplies: boolean): number {
	try {
		print(serverConfigOf(trusted.load(), {keepsReplies}));
	} catch (error) {
		if (!process.stdout.isTTY) print(unusableConfig);
		throw error;
	}

	const keys = trusted.latest;
	for (const asker of keys.group(askersGroup)?.members ?? []) {
		const other = keys.groups.find(({name, need, members}) => name !== askersGroup && need && members.includes(asker));
		if (other) note(`${asker} is in ${askersGroup}, so can take no requests, and cannot approve for ${other.name}.`);
	}

	const officials = keys.group(officialGroup)?.members ?? [];
	if (officials.length > 0) {
		note(
			`The members of ${officialGroup} share one inbox, so they can read, forge and answer each other's replies and questions: ${officials.join(', ')}.`,
		);
	}

	if (keepsReplies) {
		note("The server needs JetStream. People may now make a stream, with which they could read each other's replies.");
	}

	return 0;
}
