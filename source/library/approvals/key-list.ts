import {isUserKey, shortKey} from '../identity/keys.js';
import type {ReceiptClaims} from '../identity/receipt.js';
import {Failure, messageOf} from '../protocol/failure.js';
import {isStandardSubject} from '../protocol/subjects.js';
import {type Group, isGroup, type KeyLine, parseLine, type TrustedKey} from './key-lines.js';

/** A bare name is a person, and stands for all their addresses. */
export const standsFor = (name: string, address: string): boolean =>
	name.includes('/') ? name === address : address.startsWith(`human/${name}/`);

/** `alice` for `human/alice/laptop`. Any other name stays as it is. */
export const ownerName = (name: string): string => /^human\/([^/]+)\//.exec(name)?.[1] ?? name;

/**
 * Whether a name may sign on a subject. A person's key often signs for their programs too, so a person counts only at
 * a `human/` address: their own, or a shared inbox. An address counts only on its own subject.
 */
export function maySignOn(name: string, subject: string): boolean {
	const [, , , owner = '', last = ''] = subject.split('.');
	const [agent = ''] = name.includes('/') ? name.split('/') : ['human'];
	const isItsOwn = !name.includes('/') || name === `${agent}/${owner}/${last}`;
	return isItsOwn && isStandardSubject(subject, {agent, owner, name: last});
}

/** Whose keys are trusted, and the groups that they form. It never changes: parse the text again for a newer one. */
export class KeyList {
	/** The lines that hold a key. */
	readonly entries: readonly TrustedKey[];
	#linked?: ReadonlyMap<string, string>;

	/** One bad line fails the whole list, since skipping it could quietly take away someone's veto. */
	static parse(text: string, origin = 'the key list'): KeyList {
		const isGroupByName = new Map<string, boolean>();
		const lines = text.split(/\r\n?|\n/).flatMap((source, index) => {
			try {
				const line = parseLine(source);
				if (!line) return [];
				const earlier = isGroupByName.get(line.name);
				if (earlier || (earlier === false && isGroup(line))) throw new Error(`${line.name} is defined twice.`);
				isGroupByName.set(line.name, isGroup(line));
				return line;
			} catch (error) {
				throw new Failure('invalid', `Line ${index + 1} of ${origin} cannot be used. ${messageOf(error)}`);
			}
		});
		return new KeyList(lines, origin);
	}

	/** `origin` is what errors call the list. */
	constructor(
		readonly lines: readonly KeyLine[] = [],
		readonly origin = 'the key list',
	) {
		this.entries = lines.filter((line): line is TrustedKey => !isGroup(line) && line.key !== undefined);
	}

	/** Every person and address, with or without a key. */
	get names(): string[] {
		return [...new Set(this.lines.filter(line => !isGroup(line)).map(({name}) => name))];
	}

	get groups(): Group[] {
		return this.lines.filter(isGroup);
	}

	group(name: string): Group | undefined {
		return this.groups.find(group => group.name === name);
	}

	/** A person or an address as the list spells it, given in any letter case. */
	spellingOf(name: string): string | undefined {
		const names = this.names.flatMap(each => [each, ownerName(each)]);
		return names.includes(name) ? name : names.find(each => each.toLowerCase() === name.toLowerCase());
	}

	/** The person whose key this is, or else its first address. For the signer of a receipt, use `signerOf`. */
	nameOf(key: string): string | undefined {
		return peopleFirst(this.entries.filter(entry => entry.key === key))[0]?.name;
	}

	/** A key in short, after its name if it has one. A name or a group is given back as it is. */
	describe(key: string, name = this.nameOf(key)): string {
		if (!isUserKey(key)) return key;
		return name === undefined ? shortKey(key) : `${name} (${shortKey(key)})`;
	}

	/** The keys of a name, an address or a group's members. A key stands for itself, listed or not. */
	keysOf(who: string): string[] {
		if (isUserKey(who)) return [who];
		const members = this.group(who)?.members;
		if (members) return members.flatMap(member => this.keysOf(member));
		const isTheirs = (name: string): boolean => (who.includes('/') ? standsFor(name, who) : name === who);
		return this.entries.filter(({name}) => isTheirs(name)).map(({key}) => key);
	}

	/** Whether a key belongs to any of these names, addresses, keys or groups. One member of a group is enough. */
	admits(whos: readonly string[], key: string): boolean {
		return whos.some(who => this.keysOf(who).includes(key));
	}

	/** The name under which a receipt's key is trusted where it signed. Only then may a reply be called verified. */
	signerOf({by, subject}: Pick<ReceiptClaims, 'by' | 'subject'>): string | undefined {
		return this.entries.find(({name, key}) => key === by && maySignOn(name, subject))?.name;
	}

	/** The same text for all the names and keys of one person. Names that share a key are one person. */
	personOf(who: string): string {
		this.#linked ??= link(this.entries);
		return rootOf(this.#linked, ownerName(who));
	}
}

function rootOf(parents: ReadonlyMap<string, string>, start: string): string {
	let root = start;
	for (let next = parents.get(root); next !== undefined; next = parents.get(root)) root = next;
	return root;
}

/** Bare names, then people's addresses, then programs' addresses. */
function peopleFirst(entries: readonly TrustedKey[]): TrustedKey[] {
	const rank = ({name}: TrustedKey): number => Number(name.includes('/')) + Number(ownerName(name).includes('/'));
	return [...entries].sort((a, b) => rank(a) - rank(b));
}

/** Joins each key to its name, as a forest in which every tree is one person. */
function link(entries: readonly TrustedKey[]): Map<string, string> {
	const parents = new Map<string, string>();
	/** The roots of the trees that hold a person's name, and not only programs. */
	const people = new Set<string>();
	for (const {name, key} of peopleFirst(entries)) {
		const owner = ownerName(name);
		const [ofName, ofKey] = [rootOf(parents, owner), rootOf(parents, key)];
		// Several people may run one program or share an inbox, and that does not make them one person.
		const isShared = name.includes('/') && people.has(ofName) && people.has(ofKey);
		if (ofName === ofKey || isShared) continue;
		parents.set(ofKey, ofName);
		if (people.has(ofKey) || !owner.includes('/')) people.add(ofName);
	}

	return parents;
}
