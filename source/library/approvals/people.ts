// Works out which names and keys belong to one person, so that nobody can approve twice.
import type {TrustedKey} from './key-lines.js';
import {isAddress, ownerName, type Party, type Person} from './who.js';

/** Bare names, then people's addresses, then programs' addresses. */
export function peopleFirst(entries: readonly TrustedKey[]): TrustedKey[] {
	const rank = ({name}: TrustedKey): number => Number(isAddress(name)) + Number(isAddress(ownerName(name)));
	return entries.toSorted((a, b) => rank(a) - rank(b));
}

/** Joins each key to its name, as a forest in which every tree is one person. */
export class People {
	readonly #parents = new Map<Party, Party>();

	constructor(entries: readonly TrustedKey[]) {
		/** The roots of the trees that hold a person's name, and not only programs. */
		const humans = new Set<Party>();
		for (const {name, key} of peopleFirst(entries)) {
			const owner = ownerName(name);
			const [ofName, ofKey] = [this.#rootOf(owner), this.#rootOf(key)];
			// Several people may run one program or share an inbox, and that does not make them one person.
			const isShared = isAddress(name) && humans.has(ofName) && humans.has(ofKey);
			if (ofName === ofKey || isShared) continue;
			this.#parents.set(ofKey, ofName);
			if (humans.has(ofKey) || !isAddress(owner)) humans.add(ofName);
		}
	}

	personOf(party: Party): Person {
		return this.#rootOf(ownerName(party)) as string as Person;
	}

	#rootOf(start: Party): Party {
		let root = start;
		for (let next = this.#parents.get(root); next !== undefined; next = this.#parents.get(root)) root = next;
		return root;
	}
}
