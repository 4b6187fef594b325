import {isUserKey, shortKey} from '../../library/identity/keys.js';
import type {Decision, ReceiptClaims} from '../../library/identity/receipt.js';
import type {Agent} from '../../library/protocol/agent.js';
import {Failure} from '../../library/protocol/failure.js';
import {isStandardSubject} from '../bus/filter.js';
import {standsFor, type TrustedKeys} from '../trust/trusted-keys.js';

export type Result = 'approved' | 'rejected' | 'undecided';

/** One person, however many names, keys and consoles they have. */
export type Approver = {
	readonly name: string;
	readonly whos: string[];
	readonly keys: Set<string>;
	decision?: Decision;
};

const asFlags = {from: '--from', need: '--need'};

const personOf = (name: string): string => /^human\/([^/]+)\//.exec(name)?.[1] ?? name;

function isSubjectOf(who: string, subject: string): boolean {
	const [, , , owner = '', name = ''] = subject.split('.');
	if (!who.includes('/'))
		return isStandardSubject(subject, {agent: 'human', owner: isUserKey(who) ? owner : who, name});
	const [agent = ''] = who.split('/');
	return who === `${agent}/${owner}/${name}` && isStandardSubject(subject, {agent, owner, name});
}

/** Who may decide, how many must approve, and what each has decided. */
export class Quorum {
	readonly approvers: Approver[] = [];
	readonly need: number;

	/** `called` is what errors call the first two arguments. */
	constructor(from: readonly string[], need: number | undefined, trusted: TrustedKeys, called = asFlags) {
		if (from.length === 0)
			throw new Failure('invalid', `Say who may decide with ${called.from}, by trusted name or by key.`);
		const nameOf = (who: string): string => (isUserKey(who) ? (trusted.nameOf(who) ?? who) : who);
		const marks = new Map<Approver, Set<string>>();
		for (const who of new Set(from)) {
			const keys = trusted.keysOf(who, called.from);
			// Whoever shares a key or a name with another is the same person.
			const names = trusted.entries.filter(({key}) => keys.includes(key)).map(({name}) => personOf(name));
			const own = new Set([...keys, ...names]);
			const approver: Approver = {
				name: isUserKey(nameOf(who)) ? shortKey(who) : nameOf(who),
				whos: [who],
				keys: new Set(keys),
			};
			for (const [other, theirs] of marks) {
				if (![...theirs].some(mark => own.has(mark))) continue;
				for (const mark of theirs) own.add(mark);
				for (const key of other.keys) approver.keys.add(key);
				approver.whos.push(...other.whos);
				marks.delete(other);
			}

			marks.set(approver, own);
		}

		this.approvers.push(...marks.keys());
		this.need = need ?? new Set(from.map(who => personOf(nameOf(who)))).size;
		const {length} = this.approvers;
		if (this.need > length) {
			const people = length === 1 ? '1 person' : `${length} people`;
			throw new Failure(
				'invalid',
				`${this.need} approvals are needed, and ${called.from} names only ${people} with keys of their own. Lower ${called.need}, or name more.`,
			);
		}
	}

	get result(): Result {
		if (this.who('reject').length > 0) return 'rejected';
		return this.who('approve').length >= this.need ? 'approved' : 'undecided';
	}

	/** Such as "approved by alice and bob". */
	get summary(): string {
		const {result} = this;
		if (result === 'undecided') return `undecided: ${this.who('approve').length} of ${this.need} approved`;
		return `${result} by ${this.who(result === 'approved' ? 'approve' : 'reject').join(', ')}`;
	}

	who(decision: Decision | undefined): string[] {
		return this.approvers.filter(approver => approver.decision === decision).map(({name}) => name);
	}

	/** A person's key may sign for their programs too, so a receipt counts only on a subject that is the person's own. */
	signerOf({by, subject}: Pick<ReceiptClaims, 'by' | 'subject'>): Approver | undefined {
		return this.approvers.find(({keys, whos}) => keys.has(by) && whos.some(who => isSubjectOf(who, subject)));
	}

	/** Whether this receipt would change anything. A person may still reject what they approved. */
	isNews(claims: ReceiptClaims): boolean {
		const signer = claims.decision && claims.error === null ? this.signerOf(claims) : undefined;
		return signer !== undefined && signer.decision !== 'reject' && signer.decision !== claims.decision;
	}

	count(claims: ReceiptClaims): void {
		const signer = this.signerOf(claims);
		if (signer && claims.decision && this.isNews(claims)) signer.decision = claims.decision;
	}

	/** Those who have not decided, and whom this agent could be. That proves nothing: only a receipt does. */
	undecidedAt({address, agent, metadata}: Pick<Agent, 'address' | 'agent' | 'metadata'>): Approver[] {
		const isThere = (who: string): boolean =>
			isUserKey(who)
				? agent === 'human' && [metadata.user_nkey, metadata.signing_nkey].includes(who)
				: standsFor(who, address);
		return this.approvers.filter(({decision, whos}) => !decision && whos.some(isThere));
	}
}
