import {isUserKey, isWeakKey} from '../identity/keys.js';
import {Failure} from '../protocol/failure.js';

/** A line such as `alice UCDU…B5NT laptop`. */
export type TrustedKey = {readonly name: string; readonly key: string; readonly comment: string};

/** A line such as `dave -`: someone who is known, and has no key. */
type KeylessName = {readonly name: string; readonly key?: undefined; readonly comment: string};

/** A line such as `@prod 2 of alice bob carol`. With no `need`, all of its members must approve. */
export type Group = {
	readonly name: string;
	readonly need?: number;
	readonly members: readonly string[];
	readonly comment: string;
};

export type KeyLine = TrustedKey | KeylessName | Group;

export const isGroup = (line: KeyLine): line is Group => 'members' in line;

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

function parseGroup(name: string, text: string): Group {
	const [, words = '', comment = ''] = /^([^#]*)(.*)$/s.exec(text) ?? [];
	const [, count, rest = ''] = /^(?:(?:all|(\S+))\s+of(?:\s|$))?(.*)$/s.exec(words) ?? [];
	const members = [...new Set(rest.split(/[\s,]+/).filter(Boolean))];
	const isBadCount = count === undefined ? /^\d+$/.test(members[0] ?? '') : !/^[1-9]\d{0,5}$/.test(count);
	if (name === '@' || isBadCount || members.some(member => member.startsWith('@') || whyNoName(member))) {
		throw new Failure('invalid', 'A group lists names, and no keys or groups, as in: @prod 2 of alice bob carol');
	}

	return {name, need: count === undefined ? undefined : Number(count), members, comment};
}

/** Nothing for a blank line or a comment. Throws the reason for a bad one. */
export function parseLine(line: string): KeyLine | undefined {
	const [, name = '', rest = ''] = /^(\S*)\s*(.*)$/s.exec(line.trim()) ?? [];
	if (name === '' || name.startsWith('#')) return undefined;
	const [, key = '', comment = ''] = /^([^\s#]*)\s*(.*)$/s.exec(rest) ?? [];
	const startsGroup = name.startsWith('@') && !isUserKey(key);
	const problem = whyNoName(name) ?? (startsGroup || key === '-' ? undefined : whyNoKey(key));
	if (problem) throw new Failure('invalid', problem);
	if (startsGroup) return parseGroup(name, rest);
	return key === '-' ? {name, comment} : {name, key, comment};
}

/** What follows the name on a line, without the comment. */
export const definitionOf = (line: KeyLine): string =>
	isGroup(line) ? [...(line.need ? [line.need, 'of'] : []), ...line.members].join(' ') : (line.key ?? '-');
