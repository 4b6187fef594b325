import {isUserKey} from '../../library/identity/keys.js';
import {Failure} from '../../library/protocol/failure.js';
import {inert} from '../text/inert.js';

export type TrustedKey = {readonly name: string; readonly key: string; readonly comment: string};

// A damaged seed is as good as a whole one, so nothing shaped like one is ever quoted.
const looksLikeSeed = (text: string): boolean => /S[ACNOUX][A-Z2-7]{20}/.test(text);

export function whyNoKey(text: string): string | undefined {
	if (isUserKey(text)) return undefined;
	if (looksLikeSeed(text)) return 'That is a seed, which must stay secret. Use its public key, which starts with U.';
	if (/^U[A-Z2-7]{55}$/.test(text)) return 'The key fails its checksum. Copy it again.';
	return "A key is a user's public NKEY: 56 characters that start with U.";
}

export function whyNoName(text: string): string | undefined {
	const isPlain = /^[^\s,#/][^\s,/]*(?:\/[^\s,/]+\/[^\s,]+)?$/.test(text) && text.length <= 200 && inert(text) === text;
	if (isPlain && !looksLikeSeed(text) && !/^U[A-Z2-7]{40}/.test(text)) return undefined;
	return 'A name comes before its key, and is one word such as alice, or an address such as deployer/ci/prod.';
}

/** Nothing for a blank line or a comment. Throws the reason for a bad one. */
export function parseLine(line: string): TrustedKey | undefined {
	const [, name = '', key = '', comment = ''] = /^(\S*)\s*([^\s#]*)\s*(.*)$/s.exec(line.trim()) ?? [];
	if (name === '' || name.startsWith('#')) return undefined;
	const problem = whyNoName(name) ?? whyNoKey(key);
	if (problem) throw new Failure('invalid', problem);
	return {name, key, comment};
}

/** One bad line fails the whole file: skipping it could quietly take away someone's veto. */
export function parseKeyList(text: string, origin: string): TrustedKey[] {
	return text.split(/\r\n?|\n/).flatMap((line, index) => {
		try {
			return parseLine(line) ?? [];
		} catch (error) {
			throw new Failure('invalid', `Line ${index + 1} of ${origin} cannot be used. ${(error as Failure).message}`);
		}
	});
}
