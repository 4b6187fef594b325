import {isUserKey, isWeakKey, type UserKey} from '../identity/keys.js';
import {Failure} from '../protocol/failure.js';
import {type GroupName, type Holder, normalized} from './who.js';

/** A line such as `alice UCDU…B5NT laptop`. */
export type TrustedKey = {
	readonly name: Holder;
	readonly key: UserKey;
	readonly comment: string;
	/** The time in a line such as `alice retired 2026-01-31T12:00:00Z UCDU…B5NT`, after which the key counts no more. */
	readonly retired?: string;
};

/** A line such as `dave -`: someone who is known, and has no key. */
type KeylessName = {readonly name: Holder; readonly key?: undefined; readonly comment: string};

/** A line such as `@prod 2 of alice bob carol`. With no `need`, all of its members must approve. */
export type Group = {
	readonly name: GroupName;
	readonly need?: number;
	readonly members: readonly Holder[];
	readonly comment: string;
};

export type KeyLine = TrustedKey | KeylessName | Group;

export const isGroup = (line: KeyLine): line is Group => 'members' in line;

export const hasKey = (line: KeyLine): line is TrustedKey => !isGroup(line) && line.key !== undefined;

// A damaged seed is as good as a whole one, so nothing shaped like one is ever quoted.
const looksLikeSeed = (text: string): boolean => /S[ACNOUX][A-Z2-7]{20}/.test(text);

/** Joiners and selectors belong in some scripts, so they may follow a character outside ASCII. */
const hasHiddenCharacter = (text: string): boolean =>
	/[\p{Cc}\p{Cf}\p{Cs}\p{Default_Ignorable_Code_Point}]/u.test(
		text.replace(/(?<=\P{ASCII})(?:\p{Join_Control}|\p{Variation_Selector})/gu, ''),
	);

export function whyNoKey(text: string): string | undefined {
	if (isWeakKey(text)) return 'Anyone can make signatures for that key. Its owner must make a new one.';
	if (isUserKey(text)) return undefined;
	if (looksLikeSeed(text)) return 'That is a seed, which must stay secret. Use its public key, which starts with U.';
	if (/^U[A-Z2-7]{55}$/.test(text)) return 'The key fails its checksum. Copy it again.';
	return "A key is a user's public NKEY: 56 characters that start with U.";
}

export function whyNoName(text: string): string | undefined {
	const isPlain = text.length <= 200 && /^[^\s,#/][^\s,/]*(?:\/[^\s,/]+\/[^\s,]+)?$/.test(text);
	if (isPlain && !hasHiddenCharacter(text) && !looksLikeSeed(text) && !/^U[A-Z2-7]{40}/.test(text)) return undefined;
	return 'A name comes before its key, and is one word such as alice, or an address such as deployer/ci/prod.';
}

/** Bytes that are not UTF-8 were decoded as U+FFFD, and two names that differ only there would read as one. */
function nameIn(word: string): string {
	if (!word.includes('\uFFFD')) return normalized(word);
	throw new Failure('invalid', 'A name has a letter that is not in UTF-8. Save the file as UTF-8.');
}

function parseGroup(name: GroupName, text: string): Group {
	const [, words = '', comment = ''] = /^([^#]*)(.*)$/s.exec(text) ?? [];
	const [, count, rest = ''] = /^(?:(?:all|(\S+))\s+of(?:\s|$))?(.*)$/s.exec(words) ?? [];
	const members = [...new Set(rest.match(/[^\s,]+/g)?.map(nameIn))];
	const isBadCount = count === undefined ? /^\d+$/.test(members[0] ?? '') : !/^[1-9]\d{0,5}$/.test(count);
	if (name === '@' || isBadCount || members.some(member => member.startsWith('@') || whyNoName(member))) {
		throw new Failure('invalid', 'A group lists names, and no keys or groups, as in: @prod 2 of alice bob carol');
	}

	return {name, need: count === undefined ? undefined : Number(count), members, comment};
}

/** A UTC date or time. `Date.parse` alone would read 31 February as a day in March. */
const isTime = (text: string): boolean =>
	/^\d{4}-\d\d-\d\d(?:T\d\d:\d\d:\d\dZ)?$/.test(text) && new Date(text).toJSON()?.startsWith(text.slice(0, 10));

/** Nothing for a blank line or a comment. Throws the reason for a bad one. */
export function parseLine(line: string): KeyLine | undefined {
	const [, first = '', rest = ''] = /^(\S*)\s*(.*)$/s.exec(line.trim()) ?? [];
	if (first === '' || first.startsWith('#')) return undefined;
	const name = nameIn(first);
	// The word "retired" stands where a key would, so that a release which does not know it refuses the line.
	const [, retired, key = '', comment = ''] = /^(?:retired\s+([^\s#]+)\s*)?([^\s#]*)\s*(.*)$/s.exec(rest) ?? [];
	const startsGroup = name.startsWith('@') && !isUserKey(key);
	const problem = whyNoName(name);
	if (problem) throw new Failure('invalid', problem);
	if (startsGroup) return parseGroup(name, rest);
	if (retired === undefined && key === '-') return {name, comment};
	if (retired !== undefined && !isTime(retired))
		throw new Failure('invalid', 'A retired key has a UTC time, as in: alice retired 2026-01-31T12:00:00Z <key>');
	const fault = whyNoKey(key);
	if (fault) throw new Failure('invalid', fault);
	return {name, key, comment, ...(retired && {retired})};
}

/** What follows the name on a line, without the comment. */
export function definitionOf(line: KeyLine): string {
	if (isGroup(line)) return [...(line.need ? [line.need, 'of'] : []), ...line.members].join(' ');
	if (!hasKey(line)) return '-';
	return line.retired ? `retired ${line.retired} ${line.key}` : line.key;
}
