import {expect, test} from 'vitest';
import {KeyList} from '../../../source/library/approvals/key-list.js';
import {checkPolicy} from '../../../source/library/approvals/policy.js';
import {describeDemand, termsOf} from '../../../source/library/approvals/request.js';
import {keyLines, keys, requestWith, signers} from './support.js';

test.each([
	[{from: ['Alice']}, 'Did you mean alice?'],
	[{from: ['alcie']}, 'Did you mean alice?'],
	[{from: ['alice bob']}, 'Put commas between'],
	[{from: ['human/alice']}, 'an address has three parts'],
	[{from: ['human/alice/*']}, 'no wildcard'],
	[{from: ['prod']}, 'Did you mean @prod?'],
	[{from: ['@staging']}, 'there is no group @staging'],
	[{from: ['dave']}, 'nobody who has a key'],
	[{from: ['alice', 'dave']}, 'No key is trusted for dave'],
	[{from: ['@prod'], need: 1}, 'never lower it'],
	[{from: ['@prod'], need: 4}, 'only 3 people'],
	[{from: ['alice'], need: 0}, 'whole number'],
	[{from: ['alice'], for: ' '}, 'is empty'],
	[{from: ['alice'], for: 'mallory'}, 'agent-console trust mallory -'],
])('%j is refused: %s', (policy, message) => {
	expect(() => checkPolicy(policy, keys)).toThrow(message);
});

test('a group with too few members left says so', () => {
	const fewer = KeyList.parse(`${keyLines[0]}\n@prod 2 of alice bob`);
	expect(() => checkPolicy({from: ['@prod']}, fewer)).toThrow('Too few remain in @prod');
});

test('a member in another letter case is an error, and one who was removed is not', () => {
	const list = KeyList.parse([...keyLines, '@ops 1 of alice Carol', '@old 1 of alice frank'].join('\n'));
	expect(() => checkPolicy({from: ['@ops']}, list)).toThrow('@ops lists Carol, who is called carol');
	expect(checkPolicy({from: ['@old']}, list).need).toBe(1);
});

test('names that share a key are named as the cause', () => {
	const list = KeyList.parse([...keyLines, `bob ${signers.alice.user}`].join('\n'));
	expect(() => checkPolicy({from: ['alice', 'bob', 'carol']}, list)).toThrow('are one person: alice, bob.');
});

test.each([
	[{from: ['alice']}, 'alice'],
	[{from: ['alice', 'bob']}, '2 of alice, bob'],
	[{from: ['@prod']}, '2 of @prod'],
	[{from: ['@prod'], need: 3}, '3 of @prod'],
	[{from: ['@prod', 'erin']}, '2 of @prod and erin'],
	[{from: ['@prod', '@security'], need: 4}, '2 of @prod and 1 of @security, and 4 in all'],
])('the terms of %j read as: %s', (policy, text) => {
	expect(describeDemand(requestWith(termsOf(policy, keys, [], new Date())).terms)).toBe(text);
});

test('the terms say on whose behalf it is asked, as the list spells it', () => {
	const terms = (policy, ...askingKeys) => termsOf({from: ['bob'], ...policy}, keys, askingKeys, new Date(0));
	expect(terms({}, signers.stranger.user, signers.alice.user)).toEqual({
		from: ['bob'],
		need: 1,
		for: 'alice',
		until: '1970-01-01T00:00:00.000Z',
	});
	expect(terms({for: 'Dave'}, signers.alice.user)).toMatchObject({for: 'dave', askers: ['alice']});
});

test('malformed terms are refused, and not ignored', () => {
	expect(() => requestWith({from: ['alice'], need: 0})).toThrow('terms are malformed');
});

test('a policy too large for the terms is refused by its limit', () => {
	const names = Array.from({length: 1001}, (_, index) => `p${index}`);
	const lines = names.flatMap(name => [`${name} -`, `@${name} alice`]);
	const large = KeyList.parse([...keyLines, ...lines, `@everyone 1 of alice ${names.join(' ')}`].join('\n'));
	for (const from of [['@everyone'], names.slice(0, 101).map(name => `@${name}`)])
		expect(() => termsOf({from}, large, [], new Date())).toThrow('at most 1000 people and 100 groups');
});
