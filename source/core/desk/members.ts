import {type Addressee, whoIsAt} from '../../library/approvals/ballot.js';
import {standingAmong} from '../../library/approvals/judge.js';
import type {KeyList} from '../../library/approvals/key-list.js';
import {demandOf} from '../../library/approvals/policy.js';
import type {Party, Person, Who} from '../../library/approvals/who.js';
import {shortKey} from '../../library/identity/keys.js';
import type {ReceiptClaims} from '../../library/identity/receipt.js';
import {messageOf} from '../../library/protocol/failure.js';
import type {Log} from '../programs/log.js';
import type {TrustedKeys} from '../trust/trusted-keys.js';

/** The people who answer for a desk, by the key list as it is now. While that cannot be read, nobody's word counts. */
export class Members {
	keys: KeyList;
	all: readonly Party[];
	#problem?: string;
	#at: (addressee: Addressee) => Party[];

	constructor(
		private readonly people: readonly Who[],
		private readonly trusted: TrustedKeys,
		private readonly log: Log,
	) {
		this.keys = trusted.load();
		this.all = demandOf({from: people}, this.keys).from;
		this.#at = whoIsAt(this.all);
	}

	/** Reads the key list again if its file has changed. */
	refresh(): void {
		try {
			const keys = this.trusted.load();
			this.#problem = undefined;
			if (keys === this.keys) return;
			this.keys = keys;
			this.all = demandOf({from: this.people}, keys).from;
			this.#at = whoIsAt(this.all);
		} catch (error) {
			if (messageOf(error) !== this.#problem) this.log(messageOf(error));
			this.#problem = messageOf(error);
		}
	}

	/** Whether a member signed this, at an address where they may. */
	haveSigned(claims: ReceiptClaims): boolean {
		this.refresh();
		return this.#problem === undefined && standingAmong(this.all, claims, this.keys) === 'counts';
	}

	hasKey(key: string): boolean {
		return this.keys.admits(this.all, key);
	}

	/** Those who are none of these people. */
	without(people: {has(person: Person): boolean}): Party[] {
		return this.all.filter(who => !people.has(this.keys.personOf(who)));
	}

	areAt(addressee: Addressee, except: {has(person: Person): boolean}): boolean {
		return this.#at(addressee).some(who => !except.has(this.keys.personOf(who)));
	}

	nameOf(key: string): string {
		return this.keys.nameOf(key) ?? shortKey(key);
	}
}
