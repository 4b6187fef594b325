import type {Agent} from '../protocol/agent.js';
import {groupBy} from '../protocol/group-by.js';
import {type Evidence, holds} from './evidence.js';
import {type ApprovalVerdict, judge, standingAmong} from './judge.js';
import type {KeyList} from './key-list.js';
import {type Policy, peopleOf} from './policy.js';
import type {ApprovalRequest} from './request.js';
import {isKey, normalized, ownerName, type Party} from './who.js';

/** Somewhere to send a request, as discovery or a heartbeat describes it. None of it is verified. */
export type Addressee = Pick<Agent, 'address' | 'agent' | 'metadata'>;

/** Gives those among `parties` who could be asked at an address. It is an index, since every agent on the bus is tried. */
export function whoIsAt(parties: readonly Party[]): (addressee: Addressee) => Party[] {
	const keys = new Set(parties.filter(isKey));
	const byName = groupBy(
		parties.filter(who => !isKey(who)),
		normalized,
	);
	return ({address, agent, metadata: {user_nkey = '', signing_nkey = ''}}) => [
		...[normalized(address), ownerName(address)].flatMap(name => byName.get(name) ?? []),
		...[user_nkey, signing_nkey].filter(key => agent === 'human' && keys.has(key)),
	];
}

/** The receipts of a request that is still open. It decides which to keep, and leaves the verdict to the judge. */
export class Ballot {
	readonly evidence: Evidence[] = [];
	verdict: ApprovalVerdict;
	/** The key list that `verdict` was reached with. */
	keys: KeyList;
	/** Each version of the key list since the request went out, with the people whom it had asked. */
	readonly #askedBy = new Map<KeyList, readonly Party[]>();
	#undecidedAt = whoIsAt([]);

	constructor(
		private readonly request: ApprovalRequest,
		private readonly policy: Policy,
		private readonly currentKeys: () => KeyList,
	) {
		this.keys = currentKeys();
		this.verdict = this.#judge();
	}

	/** Judges again if the key list has changed, and says whether it had. Throws if the list cannot be read. */
	refresh(): boolean {
		const keys = this.currentKeys();
		if (keys === this.keys || JSON.stringify(keys.lines) === JSON.stringify(this.keys.lines)) return false;
		this.keys = keys;
		this.verdict = this.#judge();
		return true;
	}

	/**
	 * Takes a receipt that was signed for this request. Returns `new` for a decision that has now been recorded, `known`
	 * for a receipt that adds nothing but comes from someone who was asked, and `stray` for any other. Throws if the key
	 * list cannot be read.
	 */
	add(evidence: Evidence): 'new' | 'known' | 'stray' {
		const {claims} = evidence.receipt;
		// A veto needs neither a key that is still trusted nor the text that came with it.
		const isVeto = (): boolean =>
			claims.decision === 'reject' &&
			[...this.#askedBy].some(([keys, from]) => standingAmong(from, claims, keys) === 'counts');
		if (!isVeto()) this.refresh();
		if (!isVeto() && !(holds(evidence) && standingAmong(this.verdict.from, claims, this.keys) === 'counts'))
			return 'stray';

		const isRepeat = this.evidence.some(
			({receipt}) => receipt.claims.by === claims.by && receipt.claims.decision === claims.decision,
		);
		if (isRepeat || !claims.decision || (claims.error !== null && !isVeto())) return 'known';
		this.evidence.push(evidence);
		this.verdict = this.#judge();
		return 'new';
	}

	/** Whether somebody who has not decided could be at this address. */
	awaits(addressee: Addressee): boolean {
		return this.#undecidedAt(addressee).length > 0;
	}

	#judge(): ApprovalVerdict {
		const {request, policy, keys} = this;
		const verdict = judge({request, policy, keys, receipts: this.evidence.map(({receipt}) => receipt.envelope)});
		this.#askedBy.set(keys, verdict.from);
		const signers = verdict.rulings.flatMap(({standing, claims}) => (standing === 'counts' && claims ? claims.by : []));
		const decided = peopleOf(signers, keys);
		this.#undecidedAt = whoIsAt(verdict.from.filter(who => !decided.has(keys.personOf(who))));
		return verdict;
	}
}
