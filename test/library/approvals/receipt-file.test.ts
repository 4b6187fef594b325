import {readFileSync} from 'node:fs';
import {expect, test} from 'vitest';
import {KeyList} from '../../../source/library/approvals/key-list.js';
import {judgeReceiptFile, readReceiptFile} from '../../../source/library/approvals/receipt-file.js';

const released = (name: string) => readFileSync(new URL(`written-by-0.1.0/${name}`, import.meta.url), 'utf8');
const keys = KeyList.parse(released('trusted-keys'));
const verdictOf = (text: string, demands = {}) =>
	judgeReceiptFile(readReceiptFile(text), {policy: {from: ['alice', 'bob']}, keys, ...demands});

test('a key list of 0.1.0 opens whole, with a name that starts with @', () => {
	expect(keys.entries.map(({name}) => name)).toEqual(['alice', 'alice', 'bob', '@carol', 'deployer/ci/prod']);
	expect([keys.groups, keys.keysOf('@carol').length]).toEqual([[], 1]);
});

test('a receipt file of 0.1.0 has no terms, and opens whole', () => {
	const approved = released('approved.json');
	const plan = Buffer.from('the plan\n');
	expect(verdictOf(approved, {text: 'Deploy 42?', attachments: [plan]})).toMatchObject({
		decision: 'approved',
		approvedBy: ['alice', 'bob'],
	});
	expect(verdictOf(approved, {policy: {from: ['alice', '@carol']}}).decision).toBe('undecided');
	for (const attachments of [[], [plan, plan], [Buffer.from('a scheme\n')]])
		expect(verdictOf(approved, {attachments}).decision).toBe('invalid');
});

test.each([
	[{prompt: 'Deploy 43?'}, 'no option "prompt"'],
	[{maxAge: 1}, 'no option "maxAge"'],
	[{policy: {from: ['alice', 'bob'], needs: 3}}, 'no option "needs"'],
	[{policy: {from: 'alice'}}, 'a list in `from`'],
])('a mistaken demand is refused, and not left out: %j', (demands, problem) => {
	expect(() => verdictOf(released('approved.json'), demands)).toThrow(problem);
});

test('a rejection counts whoever the policy names, and whatever has become of its key', () => {
	const withoutBob = new KeyList(keys.lines.filter(({name}) => name === 'alice'));
	for (const list of [keys, withoutBob])
		expect(verdictOf(released('rejected.json'), {policy: {from: ['alice']}, keys: list}).decision).toBe('rejected');
});

test('an envelope may use URL-safe base64, with no padding', () => {
	const file = JSON.parse(released('approved.json'));
	const urlSafe = (text: string) => Buffer.from(text, 'base64').toString('base64url');
	for (const {envelope} of file.receipts) {
		envelope.payload = urlSafe(envelope.payload);
		envelope.signatures[0].sig = urlSafe(envelope.signatures[0].sig);
	}

	expect(file.receipts.map(({envelope}) => envelope.signatures[0].sig).join('')).toMatch(/[-_]/);
	expect(verdictOf(JSON.stringify(file)).decision).toBe('approved');
});
