import {shortKey, type UserKey} from '../identity/keys.js';
import type {ReceiptClaims} from '../identity/receipt.js';
import {Failure, messageOf} from '../protocol/failure.js';
import {groupBy} from '../protocol/group-by.js';
import {type Group, hasKey, isGroup, type KeyLine, parseLine, type TrustedKey} from './key-lines.js';
import {People, peopleFirst} from './people.js';
import {type Holder, isKey, maySignOn, normalized, ownerName, type Party, type Person, type Who} from './who.js';

/** Whose keys are trusted, and the groups that they form. It never changes: parse the text again for a newer one. */
export class KeyList {
	/** The lines that hold a key which has not been retired. */
	readonly entries: readonly TrustedKey[];
	/** Every person and address, with or without a key. */
	readonly names: Holder[];
	readonly groups: Group[];
	readonly #known: ReadonlySet<Who>;
	readonly #byName: ReadonlyMap<Who, TrustedKey[]>;
	readonly #byKey: ReadonlyMap<UserKey, TrustedKey[]>;
	readonly #groupsByName: ReadonlyMap<Who, Group>;
	readonly #retired: ReadonlyMap<UserKey, TrustedKey[]>;
	#spellings?: ReadonlyMap<string, Holder[]>;
	#people?: People;
	#withRetired?: KeyList;

	/** One bad line fails the whole list, since skipping it could quietly take away someone's veto. */
	static parse(text: string, origin = 'the key list'): KeyList {
		const isGroupByName = new Map<Who, boolean>();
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
		const keyed = lines.filter(hasKey);
		this.#retired = groupBy(
			keyed.filter(({retired}) => retired),
			({key}) => key,
		);
		// One line retires a key under all its names.
		this.entries = keyed.filter(({key}) => !this.#retired.has(key));
		this.names = [...new Set(lines.flatMap(line => (isGroup(line) ? [] : line.name)))];
		this.groups = lines.filter(isGroup);
		this.#known = new Set(lines.map(({name}) => name));
		this.#byName = groupBy(this.entries, ({name}) => name);
		this.#byKey = groupBy(this.entries, ({key}) => key);
		this.#groupsByName = new Map(this.groups.map(group => [group.name, group]));
	}

	/** The list as it would be had no key been retired. It says whose a key was, and never that it counts today. */
	get withRetired(): KeyList {
		if (this.#retired.size === 0) return this;
		this.#withRetired ??= new KeyList(
			this.lines.map(line => (hasKey(line) ? {...line, retired: undefined} : line)),
			this.origin,
		);
		return this.#withRetired;
	}

	/** When a key was retired, in RFC 3339. */
	retiredAt(key: UserKey): string | undefined {
		return this.#retired
			.get(key)
			?.map(({retired}) => retired)
			.sort()[0];
	}

	group(name: Who): Group | undefined {
		return this.#groupsByName.get(normalized(name));
	}

	/** Whether a name, an address or a group has a line of its own, or keys by another line. */
	knows(who: Who): boolean {
		return this.#known.has(normalized(who)) || this.keysOf(who).length > 0;
	}

	/** The people and addresses that a name stands for if letter case is ignored. */
	spellingsOf(name: Who): Holder[] {
		this.#spellings ??= groupBy([...new Set(this.names.flatMap(each => [each, ownerName(each)]))], each =>
			each.toLowerCase(),
		);
		return this.#spellings.get(normalized(name).toLowerCase()) ?? [];
	}

	/** A person or an address as the list spells it, given in any letter case. */
	spellingOf(name: Who): Holder | undefined {
		const spellings = this.spellingsOf(name);
		return spellings.find(each => each === normalized(name)) ?? spellings[0];
	}

	/** All that a key is trusted as: bare names, then people's addresses, then programs' addresses. */
	namesOf(key: UserKey): Holder[] {
		return peopleFirst(this.#byKey.get(key) ?? []).map(({name}) => name);
	}

	/** The person whose key this is, or else its first address. For the signer of a receipt, use `signerOf`. */
	nameOf(key: UserKey): Holder | undefined {
		return this.namesOf(key)[0];
	}

	/** A key in short, after its name if it has one. A name or a group is given back as it is. */
	describe(who: Who, name?: Holder): string {
		if (!isKey(who)) return who;
		const owner = name ?? this.withRetired.nameOf(who);
		const key = shortKey(who) + (this.#retired.has(who) ? ', retired' : '');
		return owner === undefined ? key : `${owner} (${key})`;
	}

	/** The keys of a name, an address or a group's members. A key stands for itself, listed or not, unless it is retired. */
	keysOf(who: Who): UserKey[] {
		if (isKey(who)) return this.#retired.has(who) ? [] : [who];
		const members = this.group(who)?.members;
		if (members) return members.flatMap(member => this.keysOf(member));
		const keysUnder = (name: Who): UserKey[] => this.#byName.get(name)?.map(({key}) => key) ?? [];
		const name = normalized(who);
		return name.startsWith('human/') ? [...keysUnder(name), ...keysUnder(ownerName(name))] : keysUnder(name);
	}

	/** Whether a key belongs to any of these names, addresses, keys or groups. One member of a group is enough. */
	admits(whos: readonly Who[], key: UserKey): boolean {
		return whos.some(who => this.keysOf(who).includes(key));
	}

	/** The name under which a receipt's key is trusted where it signed. Only then may a reply be called verified. */
	signerOf({by, subject}: Pick<ReceiptClaims, 'by' | 'subject'>): Holder | undefined {
		return this.#byKey.get(by)?.find(({name}) => maySignOn(name, subject))?.name;
	}

	/** Names that share a key are one person, and a key stays theirs when it is retired. */
	personOf(party: Party): Person {
		this.#people ??= new People(this.lines.filter(hasKey));
		return this.#people.personOf(party);
	}
}
