import fc from 'fast-check';
import {describe, expect, test} from 'vitest';
import {judge, judgeReply, summaryOf} from '../../../source/library/approvals/judge.js';
import {KeyList} from '../../../source/library/approvals/key-list.js';
import {termsOf} from '../../../source/library/approvals/request.js';
import {check} from '../../support/property.js';
import {groupLines, keyLines, keys, receiptBy, requestWith, signers} from './support.js';

const plain = requestWith();
const program = {subject: 'agents.prompt.echo.alice.main'};

const approvedBy = (names: string, policy, request = plain) =>
	judge({request, policy, keys, receipts: names.split(' ').map(name => receiptBy(name, request).envelope)});

test.each([
	['alice bob', {from: ['alice', 'bob']}, 'approved by alice, bob'],
	['alice', {from: ['alice', 'bob']}, 'undecided: 1 of 2 approved'],
	['alice aliceDesktop', {from: ['alice', 'bob']}, 'undecided: 1 of 2 approved'],
	['alice erin', {from: ['alice', 'bob']}, 'undecided: 1 of 2 approved'],
	['bob', {from: ['alice', 'bob'], need: 1}, 'approved by bob'],
	['alice', {from: []}, 'undecided: 0 of 1 approved'],
	['alice', undefined, 'undecided: 0 of 1 approved'],
	['bob', {from: ['alice'], need: 0}, 'undecided: 0 of 1 approved'],
	['bob', {from: ['alice'], need: Number.NaN}, 'undecided: 0 of 1 approved'],
	['alice carol', {from: ['@prod']}, 'approved by alice, carol'],
	['alice', {from: ['@prod'], need: 1}, 'undecided: 1 of 2 approved in @prod'],
	['alice bob', {from: ['@prod'], need: 3}, 'undecided: 2 of 3 approved'],
	['alice bob', {from: ['@team']}, 'undecided: 2 of 3 approved in @team'],
	['alice bob', {from: ['@prod', '@security']}, 'undecided: 0 of 1 approved in @security'],
	['alice carol', {from: ['@prod', '@security']}, 'approved by alice, carol'],
	['alice bob', {from: ['@prod', 'erin']}, 'undecided: 0 of 1 approved'],
	['alice', {from: ['alice', 'bob'], need: 1, for: 'ALICE'}, 'undecided: somebody other than the asker must approve'],
	['bob', {from: ['alice', 'bob'], need: 1, for: 'alice'}, 'approved by bob'],
	['alice bob', {from: ['@prod'], for: 'alice'}, 'approved by alice, bob'],
	['alice', {from: ['alice'], for: 'alice'}, 'approved by alice'],
])('approvals of %s under %j: %s', (names, policy, summary) => {
	expect(summaryOf(approvedBy(names, policy))).toBe(summary);
});

test('it says why each receipt counts or does not', () => {
	const good = receiptBy('alice', plain).envelope;
	const cases = [
		[good, 'counts'],
		[receiptBy('alice', plain, {subject: 'agents.prompt.human.oncall.desk'}).envelope, 'counts'],
		[{...good, payload: receiptBy('bob', plain).envelope.payload}, 'invalid'],
		[receiptBy('alice', requestWith({from: ['alice'], need: 1})).envelope, 'other request'],
		[receiptBy('alice', plain, {decision: null}).envelope, 'no decision'],
		[receiptBy('alice', plain, {error: 500}).envelope, 'no decision'],
		[receiptBy('alice', plain, {at: '2025-12-30T00:00:00Z'}).envelope, 'too old'],
		[receiptBy('stranger', plain).envelope, 'untrusted key'],
		[receiptBy('erin', plain).envelope, 'not named'],
		[receiptBy('alice', plain, program).envelope, 'wrong address'],
	];
	const receipts = cases.map(([envelope]) => envelope);
	const {rulings} = judge({
		request: plain,
		receipts,
		policy: {from: ['alice']},
		keys,
		notBefore: new Date('2025-12-31'),
	});
	expect(rulings.map(({standing}) => standing)).toEqual(cases.map(([, standing]) => standing));
});

test('the terms add to what a verifier demands, and never take from it', () => {
	const strict = requestWith({from: ['alice', 'bob'], need: 2});
	const lax = requestWith({from: ['erin'], need: 1});
	expect(approvedBy('alice', {from: ['alice']}, strict).decision).toBe('undecided');
	expect(approvedBy('erin', {from: ['alice']}, lax).decision).toBe('undecided');
	expect(approvedBy('erin alice', {from: ['alice']}, lax).decision).toBe('approved');
});

test('the owner of the asking key cannot approve alone, whatever the terms say', () => {
	const policy = {from: ['alice', 'bob', 'carol'], need: 1};
	const forBob = requestWith(termsOf({...policy, for: 'bob'}, keys, [signers.alice.user], new Date()));
	expect(
		['aliceDesktop', 'bob', 'alice bob', 'carol'].map(names => approvedBy(names, policy, forBob).decision),
	).toEqual(['undecided', 'undecided', 'undecided', 'approved']);

	const request = requestWith({...policy, for: 'dave'});
	const receipts = [receiptBy('aliceDesktop', request, {from: signers.alice.user}).envelope];
	expect(judge({request, receipts, policy, keys}).shortfalls).toEqual([{type: 'four eyes'}]);
});

test("a program's reply counts by its address or its key, and never as its owner", () => {
	const {claims} = receiptBy('alice', plain, {...program, decision: null});
	const withAddresses = KeyList.parse(
		['alice', 'echo/alice/main', 'echo/alice/prod'].map(name => `${name} ${claims.by}`).join('\n'),
	);
	const standing = (who: string) => judgeReply(claims, {policy: {from: [who]}, keys: withAddresses});
	expect(['alice', 'echo/alice/prod', 'echo/alice/main', claims.by].map(standing)).toEqual([
		'wrong address',
		'wrong address',
		'counts',
		'counts',
	]);
	expect([keys.signerOf(claims), withAddresses.signerOf(claims)]).toEqual([undefined, 'echo/alice/main']);
});

describe('whatever the policy and the receipts', () => {
	const people = Object.keys(signers);
	const requests = [plain, requestWith(termsOf({from: ['@prod']}, keys, [signers.alice.user], new Date(0)))];
	const signedFor = requests.map(request => {
		const all = (change, names = people) => names.map(name => receiptBy(name, request, change).envelope);
		const others = [
			...all(program, ['alice']),
			...all({decision: null}, ['bob']),
			...all({decision: 'reject'}, ['carol']),
		];
		return {request, approvals: all({}), rejections: all({decision: 'reject'}), others};
	});
	const policy = fc.record(
		{
			from: fc.subarray(['alice', 'bob', 'carol', 'erin', 'dave', '@prod', '@team', '@security'], {
				minLength: 1,
				maxLength: 3,
			}),
			need: fc.integer({min: 1, max: 3}),
			for: fc.constantFrom('alice', 'Bob', 'dave'),
		},
		{requiredKeys: ['from']},
	);
	const cases = fc.constantFrom(...signedFor).chain(signed =>
		fc.record({
			signed: fc.constant(signed),
			policy,
			receipts: fc
				.tuple(fc.subarray(signed.approvals, {minLength: 2}), fc.subarray(signed.others, {maxLength: 1}))
				.map(lists => lists.flat()),
		}),
	);
	const verdictOf = ({signed: {request}, policy, receipts}, list = keys) => {
		const {rulings, ...verdict} = judge({request, policy, receipts, keys: list});
		return verdict;
	};

	const holds = (extra, property) => check(fc.property(cases, extra, property), 150);

	test('the cases reach every decision', () => {
		const decisions = fc.sample(cases, {seed: 1, numRuns: 50}).map(each => verdictOf(each).decision);
		expect(new Set(decisions)).toEqual(new Set(['approved', 'rejected', 'undecided']));
	});

	test('their order and repetition change nothing', () => {
		holds(fc.array(fc.nat(), {maxLength: 5}), (given, picks) => {
			const {receipts} = given;
			const mixed = [...picks.map(pick => receipts[pick % receipts.length]), ...receipts.toReversed()];
			expect(verdictOf({...given, receipts: mixed})).toEqual(verdictOf(given));
		});
	});

	test('removing keys never turns a refusal into an approval', () => {
		holds(fc.subarray(keyLines), (given, kept) => {
			const fewer = KeyList.parse([...kept, ...groupLines].join('\n'));
			if (verdictOf(given).decision !== 'approved') expect(verdictOf(given, fewer).decision).not.toBe('approved');
		});
	});

	test('adding a rejection, by any key, makes it rejected', () => {
		holds(fc.nat(people.length - 1), (given, index) => {
			const receipts = [...given.receipts, given.signed.rejections[index]];
			expect(verdictOf({...given, receipts}).decision).toBe('rejected');
		});
	});

	test('an approval by an unknown key changes nothing', () => {
		holds(fc.constant(undefined), given => {
			const unknown = given.signed.approvals.at(-1);
			const without = given.receipts.filter(each => each !== unknown);
			expect(verdictOf({...given, receipts: [unknown, ...without]})).toEqual(verdictOf({...given, receipts: without}));
		});
	});
});

describe('two people whose keys are trusted under one more name', () => {
	const sharing = (name: string) =>
		KeyList.parse([`${name} ${signers.alice.user}`, `${name} ${signers.bob.user}`, ...keyLines].join('\n'));
	const outcome = (list, policy, ...signed) => {
		const receipts = signed.map(([name, change]) => receiptBy(name, plain, change).envelope);
		return summaryOf(judge({request: plain, policy, keys: list, receipts}));
	};

	test.each(['echo/team/main', 'human/oncall/desk', 'oncall'])('cannot approve their own requests: %s', name => {
		const [list, either] = [sharing(name), {from: ['alice', 'bob'], need: 1}];
		expect(outcome(list, {...either, for: 'alice'}, ['alice'])).toContain('other than the asker');
		expect(outcome(list, {...either, for: 'bob'}, ['bob'])).toContain('other than the asker');
		expect(outcome(list, either, ['alice'])).toBe('approved by alice');
	});

	test.each(['echo/team/main', 'human/oncall/desk'])('stay two people, and the address counts once: %s', address => {
		const list = sharing(address);
		const there = {subject: `agents.prompt.${address.replaceAll('/', '.')}`};
		expect(termsOf({from: ['alice', 'bob']}, list, [signers.bob.user], new Date()).for).toBe('bob');
		expect(outcome(list, {from: ['alice', 'bob']}, ['alice'], ['bob'])).toBe('approved by alice, bob');
		expect(outcome(list, {from: [address, 'carol']}, ['alice', there], ['bob', there])).toContain('1 of 2');
		expect(outcome(list, {from: [address, 'bob']}, ['bob'], ['bob', there])).toContain('1 of 2');
		const askedByBob = {from: [address, 'carol'], need: 1, for: 'bob'};
		expect(outcome(list, askedByBob, ['bob', there])).toContain('other than the asker');
		expect(outcome(list, askedByBob, ['alice', there])).toBe(`approved by ${address}`);
	});
});

test("a program's other keys are its owner's too, whichever line comes first", () => {
	const lines = [signers.stranger.user, signers.alice.user].map(key => `echo/alice/main ${key}`);
	for (const order of [lines, lines.toReversed()]) {
		const list = KeyList.parse([...order, ...keyLines].join('\n'));
		expect(list.personOf(signers.stranger.user)).toBe(list.personOf('alice'));
	}
});

test('whoever asks cannot approve alone, even where the request has no terms', () => {
	const receipts = [receiptBy('alice', plain, {from: signers.alice.user}).envelope];
	const verdict = from => judge({request: plain, receipts, policy: {from, need: 1}, keys});
	expect(verdict(['alice', 'bob']).shortfalls).toEqual([{type: 'four eyes'}]);
	expect(verdict(['alice']).decision).toBe('approved');
});

describe('a retired key', () => {
	const {alice, aliceDesktop} = signers;
	const lines = [`alice retired 2026-01-01T00:00:00Z ${alice.user}`, ...keyLines.slice(1), ...groupLines];
	const list = KeyList.parse(lines.join('\n'));
	const verdict = (change, more = {}, name = 'alice') =>
		judge({
			request: plain,
			receipts: [receiptBy(name, plain, change).envelope],
			policy: {from: ['alice']},
			keys: list,
			...more,
		});

	test('never counts at a gate, by its name or as itself', () => {
		for (const from of [['alice'], [alice.user]])
			expect(verdict({}, {policy: {from}})).toMatchObject({
				decision: 'undecided',
				rulings: [{standing: 'retired key', name: 'alice', retired: '2026-01-01T00:00:00Z'}],
			});
		expect(list.admits(['@prod', alice.user], alice.user)).toBe(false);
		expect(list.signerOf(receiptBy('alice', plain).claims)).toBeUndefined();
	});

	test('counts when looking back, for what it signed until then', () => {
		expect(summaryOf(verdict({}, {countsRetired: true}))).toBe('approved by alice');
		expect(verdict({at: '2026-01-01T00:00:01Z'}, {countsRetired: true}).decision).toBe('undecided');
	});

	test('still rejects, and is still its owner when it asks', () => {
		expect(summaryOf(verdict({decision: 'reject'}))).toBe('rejected by alice');
		const policy = {from: ['alice', 'bob'], need: 1};
		expect(verdict({from: alice.user}, {policy}, 'aliceDesktop').shortfalls).toEqual([{type: 'four eyes'}]);
		expect(termsOf(policy, list, [alice.user], new Date()).for).toBe(list.nameOf(aliceDesktop.user));
	});

	test('is retired under all its names', () => {
		expect(KeyList.parse([...lines, `echo/alice/main ${alice.user}`].join('\n')).namesOf(alice.user)).toEqual([]);
	});
});
