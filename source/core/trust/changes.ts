// What `trust` and /trust do to the key list. Lines that they do not change stay as they were written.
import fs from 'node:fs';
import {getBOMEncoding, legacyHookDecode} from '@exodus/bytes/encoding-lite.js';
import {
	definitionOf,
	hasKey,
	isGroup,
	type KeyLine,
	parseLine,
	whyNoKey,
	whyNoName,
} from '../../library/approvals/key-lines.js';
import {KeyList} from '../../library/approvals/key-list.js';
import {checkKnown} from '../../library/approvals/policy.js';
import {normalized} from '../../library/approvals/who.js';
import {readWhole, shown} from '../../library/connection/files.js';
import {isUserKey} from '../../library/identity/keys.js';
import {timestamp} from '../../library/identity/sender-header.js';
import {Failure} from '../../library/protocol/failure.js';
import {replaceFile, withLock} from '../files/disk.js';
import {explaining} from '../files/problem.js';
import type {TrustedKeys} from './trusted-keys.js';

/** `keep` gives what becomes of each line: itself, another in its place, or nothing. `append` goes at the end. */
type Edit = {keep(line: KeyLine): KeyLine | undefined; readonly append?: KeyLine};

/** The list on either side of a change. They are the same object if there was nothing to do. */
export type KeyListChange = {readonly before: KeyList; readonly after: KeyList};

const refuse = (message: string): Failure => new Failure('invalid', message);

/** Works on one character for each byte, so that a comment in any encoding survives. */
function applyTo(bytes: Buffer, {keep, append}: Edit): Buffer {
	const isUtf16 = getBOMEncoding(bytes)?.startsWith('utf-16');
	const text = (isUtf16 ? Buffer.from(legacyHookDecode(bytes)) : bytes).toString('latin1');
	const format = (line: KeyLine): string => Buffer.from(`${line.name} ${definitionOf(line)}`).toString('latin1');
	const kept = text.replace(/([^\r\n]+)(\r\n?|\n|$)/g, (whole, content: string, ending: string) => {
		const line = parseLine(Buffer.from(content, 'latin1').toString());
		const next = line && keep(line);
		if (next === line) return whole;
		if (!next) return '';
		// A key's comment is all that follows it, and a group's starts with "#".
		const comment = hasKey(next)
			? content.slice(content.indexOf(next.key) + next.key.length)
			: /[ \t]*#.*/s.exec(content)?.[0];
		return format(next) + (comment ?? '') + ending;
	});
	const newline = text.includes('\r\n') ? '\r\n' : '\n';
	const added = append ? `${/(?:^|\n)$/.test(kept) ? '' : newline}${format(append)}${newline}` : '';
	return Buffer.from(kept + added, 'latin1');
}

/** Reads, plans and writes under a lock, so that commands that run at once lose none of each other's changes. */
function change(trusted: TrustedKeys, plan: (keys: KeyList) => Edit | undefined): KeyListChange {
	const file = trusted.file?.path;
	if (file === undefined) {
		const before = trusted.latest;
		const edit = plan(before);
		if (edit) trusted.latest = new KeyList([...before.lines.map(edit.keep), edit.append].filter(line => !!line));
		return {before, after: trusted.latest};
	}

	const rewrite = (): KeyListChange => {
		const bytes = fs.existsSync(file) ? readWhole(file, 'trusted keys file') : Buffer.alloc(0);
		const before = KeyList.parse(legacyHookDecode(bytes), shown(file));
		const edit = plan(before);
		if (!edit) return {before, after: before};
		const changed = applyTo(bytes, edit);
		// Parsed before it is written, so that no change can leave a list that fails.
		const after = KeyList.parse(changed.toString(), before.origin);
		replaceFile(file, changed, {isUsersOwn: true});
		trusted.load();
		return {before, after};
	};

	return explaining('write', file, () => withLock(file, rewrite));
}

/** A `key` of `-` makes a name known without one. */
export function addKey(trusted: TrustedKeys, name: string, key: string): KeyListChange {
	const problem = whyNoName(name) ?? (key === '-' ? undefined : whyNoKey(key));
	if (problem) throw refuse(problem);
	return change(trusted, keys => {
		if (keys.group(name)) throw refuse(`${name} is a group. Trust the key under its owner's name.`);
		const spelled = keys.spellingOf(name) ?? normalized(name);
		if (spelled !== normalized(name) && !name.includes('/'))
			throw refuse(`The list has ${spelled}, and ${name} would be somebody else. Did you mean ${spelled}?`);
		if (key === '-') return keys.names.includes(name) ? undefined : {keep: line => line, append: {name, comment: ''}};
		if (keys.retiredAt(key)) throw refuse('That key has been retired. Make a new one with: agent-console keygen');
		const owners = keys.namesOf(key);
		if (owners.includes(name)) return undefined;
		const person = owners.find(owner => !owner.includes('/'));
		if (person !== undefined && !name.includes('/'))
			throw refuse(`This key is trusted as ${person} already, and a key is one person's. Remove that name first.`);
		const isPlaceholder = (line: KeyLine): boolean => line.name === name && definitionOf(line) === '-';
		return {keep: line => (isPlaceholder(line) ? undefined : line), append: {name, key, comment: ''}};
	});
}

/** Writes a group such as `@prod`, from a definition such as `2 of alice bob carol`, in place of any by that name. */
export function setGroup(trusted: TrustedKeys, name: string, definition: string): KeyListChange {
	const group = whyNoName(name) ? undefined : parseLine(`${name} ${definition}`);
	if (!group || !isGroup(group) || group.members.length === 0)
		throw refuse('Give a group its members, as in: agent-console trust @prod 2 of alice bob carol');
	if (group.members.length < (group.need ?? 0))
		throw refuse(`${name} would need ${group.need} of only ${group.members.length}. Lower the number, or name more.`);
	return change(trusted, keys => {
		if (keys.names.includes(name)) throw refuse(`${name} is the name of a key. Remove it first.`);
		const twin = keys.groups.find(each => each.name.toLowerCase() === name.toLowerCase());
		if (twin && !keys.group(name))
			throw refuse(`The list has ${twin.name}, and ${name} would be another group. Did you mean ${twin.name}?`);
		for (const member of group.members) checkKnown(member, keys, name);
		return {keep: line => (line.name === name ? group : line), append: keys.group(name) ? undefined : group};
	});
}

/** Ends a key's use under all its names from now on, and keeps the record of whose it was. */
export function retireKey(trusted: TrustedKeys, key: string): KeyListChange {
	return change(trusted, keys => {
		if (keys.retiredAt(key)) return undefined;
		if (keys.nameOf(key) === undefined) {
			const choices = isUserKey(key) ? [] : keys.keysOf(key).map(each => `\n  agent-console trust --retire ${each}`);
			const remedy =
				choices.length > 0
					? `Give the one that you mean:${choices.join('')}`
					: 'To list them, run: agent-console trust';
			throw refuse(`--retire takes a key that is in ${keys.origin}. ${remedy}`);
		}

		const retired = timestamp();
		return {keep: line => (hasKey(line) && line.key === key ? {...line, retired} : line)};
	});
}

/** Removes one key, a group, or a name with its keys and its places in groups. */
export function removeFromList(trusted: TrustedKeys, who: string): KeyListChange {
	const keep = (line: KeyLine): KeyLine | undefined => {
		if (line.name === who) return undefined;
		if (!isGroup(line)) return line.key === who ? undefined : line;
		return line.members.includes(who) ? {...line, members: line.members.filter(member => member !== who)} : line;
	};

	return change(trusted, keys => (keys.lines.some(line => keep(line) !== line) ? {keep} : undefined));
}
