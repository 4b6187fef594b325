// The one place that says whether signatures amount to an approval. Nothing here reads a file, a clock or the network.
import {shortKey, type UserKey} from '../identity/keys.js';
import {type ReceiptClaims, validReceipt} from '../identity/receipt.js';
import {asksForDecision} from '../protocol/extensions.js';
import {checkOptionNames} from '../protocol/failure.js';
import {groupBy} from '../protocol/group-by.js';
import type {KeyList} from './key-list.js';
import {countNamed, type Demand, demandOf, type Policy, peopleOf} from './policy.js';
import type {ApprovalRequest} from './request.js';
import {type GroupName, type Holder, isKey, maySignOn, type Party, type Person} from './who.js';

export type ApprovalOutcome = 'approved' | 'rejected' | 'undecided';

/**
 * Whether a receipt counts, or why not.
 * - `invalid`: it is malformed, or its signature is bad. `other request`: it was signed for something else.
 * - `no decision`: it is a plain reply or an error. `too old`: it was signed before `notBefore`.
 * - `untrusted key`: the key is not in the list, or no longer. `not named`: its owner was not asked.
 * - `retired key`: the key has been retired, and either it signed after that or `countsRetired` was not given.
 * - `wrong address`: the key is that of someone named, and it signed for a program or another address.
 */
export type Standing =
	| 'counts'
	| 'invalid'
	| 'other request'
	| 'no decision'
	| 'too old'
	| 'untrusted key'
	| 'retired key'
	| 'not named'
	| 'wrong address';

/** `claims` is missing only from an invalid receipt. `name` is the key's trusted name, and `retired` when that ended. */
export type Ruling = {
	readonly standing: Standing;
	readonly claims?: ReceiptClaims;
	readonly name?: Holder;
	readonly retired?: string;
};

/** What is still missing: approvals, or one from somebody other than those who asked. */
export type Shortfall =
	| {readonly type: 'too few'; readonly group?: GroupName; readonly need: number; readonly approved: number}
	| {readonly type: 'four eyes'};

export type ApprovalVerdict = {
	readonly decision: ApprovalOutcome;
	/** Everyone whom the policy or the terms name, with groups written out. */
	readonly from: readonly Party[];
	readonly need: number;
	readonly approvedBy: readonly string[];
	readonly rejectedBy: readonly string[];
	readonly undecided: readonly string[];
	readonly shortfalls: readonly Shortfall[];
	/** Why a live request is undecided although it has its signatures. The judge never sets it. */
	readonly heldBack?: string;
	/** Whether each receipt counts, in the order in which the receipts were given. */
	readonly rulings: readonly Ruling[];
};

export type Case = {
	readonly request: Omit<ApprovalRequest, 'payload'>;
	/** DSSE envelopes, from anywhere. Their signatures are checked here. */
	readonly receipts: readonly unknown[];
	/** It is demanded as well as the request's terms. Without one, the asker alone has chosen who decides. */
	readonly policy?: Policy;
	readonly keys: KeyList;
	/** An approval that was signed before this time does not count. A rejection always does. */
	readonly notBefore?: Date;
	/** For looking back, and never for a gate: an approval counts if it says that it came before its key was retired. */
	readonly countsRetired?: boolean;
};

/** A key that is named as such may sign a reply anywhere, but only people decide. */
function signsFor(who: Party, claims: ReceiptClaims, keys: KeyList): boolean {
	const isAnywhere = isKey(who) && claims.decision === null;
	return keys.keysOf(who).includes(claims.by) && (isAnywhere || maySignOn(who, claims.subject));
}

/** Whether a receipt's signer is one of these people, signing as themselves. */
export function standingAmong(whos: readonly Party[], claims: ReceiptClaims, keys: KeyList): Standing {
	if (whos.some(who => signsFor(who, claims, keys))) return 'counts';
	if (keys.retiredAt(claims.by)) return 'retired key';
	if (keys.admits(whos, claims.by)) return 'wrong address';
	return keys.nameOf(claims.by) === undefined ? 'untrusted key' : 'not named';
}

/** Those among `whos` for whom somebody signed, and the keys that signed for them. */
function signingAmong(whos: readonly Party[], signed: readonly ReceiptClaims[], keys: KeyList) {
	const byKey = groupBy(signed, ({by}) => by);
	const pairs = whos.flatMap(who => {
		const theirs = keys.keysOf(who).flatMap(key => byKey.get(key) ?? []);
		return theirs.filter(claims => signsFor(who, claims, keys)).map(({by}) => ({who, by}));
	});
	return {answered: pairs.map(({who}) => who), signers: pairs.map(({by}) => by)};
}

/** Each who is named counts once, and so does each person, since several people may sign for one address. */
function countApprovals(whos: readonly Party[], approvals: readonly ReceiptClaims[], keys: KeyList): number {
	const {answered, signers} = signingAmong(whos, approvals, keys);
	return Math.min(peopleOf(answered, keys).size, peopleOf(signers, keys).size);
}

/**
 * Where several are named, somebody who did not ask must approve. If all who are named are askers, two of them must,
 * since each is then somebody else to the other.
 */
function hasFourEyes(from: readonly Party[], approvers: Set<Person>, askers: Set<Person>, keys: KeyList): boolean {
	if (countNamed(from, keys) < 2 || [...approvers].some(person => !askers.has(person))) return true;
	return approvers.size > 1 && from.every(who => askers.has(keys.personOf(who)));
}

function shortfallsOf(
	demand: Demand,
	approvals: readonly ReceiptClaims[],
	askers: readonly Party[],
	keys: KeyList,
): Shortfall[] {
	const tooFew = [...(demand.groups ?? []), {...demand, name: undefined}].flatMap(({name, from, need}) => {
		const approved = countApprovals(from, approvals, keys);
		return approved >= need ? [] : {type: 'too few' as const, group: name, need, approved};
	});
	if (tooFew.length > 0) return tooFew;
	const spellings = askers.flatMap(asker => [asker, ...keys.spellingsOf(asker)]);
	const approvers = peopleOf(signingAmong(demand.from, approvals, keys).signers, keys);
	return hasFourEyes(demand.from, approvers, peopleOf(spellings, keys), keys) ? [] : [{type: 'four eyes'}];
}

/** The keys that signed a request and then answered it, by their own receipts. */
const selfAskers = (signed: readonly ReceiptClaims[], keys: KeyList): UserKey[] =>
	signed.filter(({by, from}) => from !== null && keys.personOf(from) === keys.personOf(by)).map(({by}) => by);

function ruleOn(envelope: unknown, from: readonly Party[], given: Case): Ruling {
	const {request, keys, notBefore, countsRetired} = given;
	const claims = validReceipt(envelope)?.claims;
	if (!claims) return {standing: 'invalid'};
	const {withRetired} = keys;
	const name = withRetired.signerOf(claims) ?? withRetired.nameOf(claims.by);
	const retired = keys.retiredAt(claims.by);
	const ruling = (standing: Standing): Ruling => ({standing, claims, name, retired});
	if (claims.request !== request.digest) return ruling('other request');
	// Whatever has become of its key, or else removing a person would remove their veto.
	if (claims.decision === 'reject') return ruling('counts');
	if (!claims.decision || claims.error !== null || !asksForDecision(request.envelope)) return ruling('no decision');
	const wasInUse = countsRetired && retired && Date.parse(claims.at) <= Date.parse(retired);
	const standing = standingAmong(from, claims, wasInUse ? withRetired : keys);
	const isFresh = !notBefore || Date.parse(claims.at) >= notBefore.getTime();
	return ruling(standing === 'counts' && !isFresh ? 'too old' : standing);
}

/** One name for each person. */
function namesOf(whos: readonly Party[], keys: KeyList): string[] {
	const byPerson = new Map(whos.map(who => [keys.personOf(who), who]));
	return [...byPerson.values()].map(who => (isKey(who) ? (keys.withRetired.nameOf(who) ?? shortKey(who)) : who));
}

/**
 * Judges a request by its receipts. It is approved if both the policy and the request's own terms are met, and no
 * receipt rejects it. Any validly signed rejection counts, so pass in only the receipts that were kept for this request.
 */
export function judge(given: Case): ApprovalVerdict {
	checkOptionNames('judge()', given, ['request', 'receipts', 'policy', 'keys', 'notBefore', 'countsRetired']);
	const {request, receipts, policy} = given;
	const keys = given.countsRetired ? given.keys.withRetired : given.keys;
	const {terms} = request;
	const demands = [policy && demandOf(policy, keys), terms].filter(demand => demand !== undefined);
	if (demands.length === 0) demands.push({from: [], need: 1});
	const from = [...new Set(demands.flatMap(demand => demand.from))];
	const rulings = receipts.map(envelope => ruleOn(envelope, from, given));
	const counted = rulings.flatMap(({standing, claims}) => (standing === 'counts' && claims ? claims : []));
	const approvals = counted.filter(({decision}) => decision === 'approve');
	const rejecters = counted.filter(({decision}) => decision === 'reject').map(({by}) => by);

	const askers = [policy?.for?.trim(), terms?.for, ...(terms?.askers ?? []), ...selfAskers(approvals, keys)];
	const known = askers.filter(who => who !== undefined);
	const missing = demands.flatMap(demand => shortfallsOf(demand, approvals, known, keys));
	// The policy and the terms often say the same.
	const shortfalls = [...new Map(missing.map(each => [JSON.stringify(each), each])).values()];
	const refusers = peopleOf(rejecters, keys);
	const notRefusing = from.filter(who => !refusers.has(keys.personOf(who)));
	const approvers = signingAmong(notRefusing, approvals, keys).answered;
	const approving = peopleOf(approvers, keys);
	const undecided = notRefusing.filter(who => !approving.has(keys.personOf(who)));
	return {
		decision: rejecters.length > 0 ? 'rejected' : shortfalls.length > 0 ? 'undecided' : 'approved',
		from,
		need: Math.max(...demands.map(({need}) => need)),
		approvedBy: namesOf(approvers, keys),
		rejectedBy: namesOf(rejecters.sort(), keys).sort(),
		undecided: namesOf(undecided, keys),
		shortfalls,
		rulings,
	};
}

/** Judges the signer of a plain reply, whose receipt the caller has already matched to what it sent and received. */
export function judgeReply(
	claims: ReceiptClaims,
	demands: {readonly policy: Policy; readonly keys: KeyList; readonly askingKey?: UserKey},
): Standing | Shortfall['type'] {
	checkOptionNames('judgeReply()', demands, ['policy', 'keys', 'askingKey']);
	const {policy, keys, askingKey} = demands;
	const demand = demandOf(policy, keys);
	const standing = standingAmong(demand.from, claims, keys);
	if (standing !== 'counts') return standing;
	const askers = [policy.for, askingKey, ...selfAskers([claims], keys)].filter(who => who !== undefined);
	return shortfallsOf(demand, [claims], askers, keys)[0]?.type ?? 'counts';
}

/** Such as "approved by alice, bob", or "undecided: 1 of 2 approved". */
export function summaryOf(verdict: ApprovalVerdict): string {
	const {decision, approvedBy, rejectedBy} = verdict;
	if (decision === 'undecided') return `undecided: ${progressOf(verdict)}`;
	return `${decision} by ${(decision === 'approved' ? approvedBy : rejectedBy).join(', ')}`;
}

/** How far an undecided request has come. */
export function progressOf({shortfalls: [first], heldBack}: ApprovalVerdict): string {
	if (heldBack) return heldBack;
	if (first?.type === 'four eyes') return 'somebody other than the asker must approve';
	return first ? `${first.approved} of ${first.need} approved${first.group ? ` in ${first.group}` : ''}` : '';
}
