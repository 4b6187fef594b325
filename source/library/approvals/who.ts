// The ways to say who somebody is. All are text, so a caller may pass a plain string for any of them. But a value that
// has one of these types cannot be passed as another.
import {isUserKey, type UserKey} from '../identity/keys.js';
import {isStandardSubject} from '../protocol/subjects.js';

type Text<Kind> = string & {readonly kind?: Kind};

/** A person, such as `alice`. */
export type Name = Text<'name'>;

/** One agent or inbox, such as `deployer/ci/prod` or `human/alice/laptop`. */
export type Address = Text<'address'>;

/** Such as `@prod`. A key may be trusted under a name that starts with `@`, so only the key list can tell the two apart. */
export type GroupName = Text<'group'>;

/** What a key can be trusted as. */
export type Holder = Name | Address;

/** Somebody whose signature can count. */
export type Party = Holder | UserKey;

/** What a policy or a flag may name. */
export type Who = Party | GroupName;

/** The same for all the names and keys of one person. Only `KeyList.personOf` makes one, and only these are counted. */
export type Person = string & {readonly kind: 'person'};

export const isKey = (who: Who): who is UserKey => isUserKey(who);

export const isAddress = (who: Who): who is Address => who.includes('/');

/** A letter with an accent can be typed in two ways that look alike. Both are the same name. */
export const normalized = <T extends Who>(who: T): T => who.normalize() as T;

/** `alice` for `human/alice/laptop`. Anything else stays as it is. */
export const ownerName = <T extends Who>(who: T): T | Name => normalized(/^human\/([^/]+)\//.exec(who)?.[1] ?? who);

/** A person stands for all their addresses, and an address for itself. */
export const standsFor = (holder: Holder, address: Address): boolean =>
	normalized(holder) === (isAddress(holder) ? normalized(address) : ownerName(address));

/**
 * Whether somebody may sign on a subject. A person's key often signs for their programs too, so a person counts only at
 * a `human/` address: their own, or a shared inbox. An address counts only on its own subject.
 */
export function maySignOn(party: Party, subject: string): boolean {
	const [, , , owner = '', name = ''] = subject.split('.');
	if (!isAddress(party)) return isStandardSubject(subject, {agent: 'human', owner, name});
	const [agent = ''] = party.split('/');
	return standsFor(party, `${agent}/${owner}/${name}`) && isStandardSubject(subject, {agent, owner, name});
}
