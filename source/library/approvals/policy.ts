import {checkOptionNames, Failure} from '../protocol/failure.js';
import {groupBy} from '../protocol/group-by.js';
import {nearMiss} from '../protocol/near-miss.js';
import {whyNoKey, whyNoName} from './key-lines.js';
import type {KeyList} from './key-list.js';
import {type GroupName, type Holder, isKey, normalized, ownerName, type Party, type Person, type Who} from './who.js';

/** Who may decide, how many must, and on whose behalf it is asked. */
export type Policy = {
	/** Names, addresses, public keys and groups. Each group must be satisfied. */
	readonly from: readonly Who[];
	/** How many people must approve. The default is everyone named, and each group's own number. */
	readonly need?: number;
	/** A name in the key list, in any letter case. If they are one of several named, somebody else must approve. */
	readonly for?: Holder;
};

/** `need` of the people in `from` must approve. */
export type Threshold = {readonly from: readonly Party[]; readonly need: number};

/** A policy with its groups written out. The people who were named beside a group form one with no name. */
export type Demand = Threshold & {readonly groups?: readonly (Threshold & {readonly name?: GroupName})[]};

/** What errors call the parts of a policy. */
export type PolicyLabels = Readonly<Record<keyof Policy, string>>;

const asOptions: PolicyLabels = {from: '`from`', need: '`need`', for: '`for`'};

const refuse = (message: string): Failure => new Failure('invalid', message);

function checkShape(policy: Policy): void {
	if (!Array.isArray(policy?.from)) throw refuse("A policy has a list in `from`, as in {from: ['alice']}.");
	checkOptionNames('A policy', policy, Object.keys(asOptions));
}

/** The distinct people behind some names and keys. */
export const peopleOf = (parties: readonly Party[], keys: KeyList): Set<Person> =>
	new Set(parties.map(party => keys.personOf(party)));

const countPeople = (parties: readonly Party[], keys: KeyList): number => peopleOf(parties, keys).size;

/**
 * How many people a list of names and keys stands for. Two names that share a key count as two here, although they can
 * give only one approval. So such a mistake in the key list can never satisfy "all of them", or pass for one person
 * who asks only themselves.
 */
export const countNamed = (parties: readonly Party[], keys: KeyList): number =>
	new Set(parties.map(party => ownerName((isKey(party) && keys.withRetired.nameOf(party)) || party))).size;

/** What a policy demands, by this key list. One that names nobody demands an approval that cannot come. */
export function demandOf(policy: Policy, keys: KeyList): Demand {
	checkShape(policy);
	const whos = [...new Set(policy.from.map(normalized))];
	const all = (from: readonly Party[]): number => Math.max(1, countNamed(from, keys));
	const people = whos.filter((who): who is Party => !keys.group(who));
	if (people.length === whos.length) return {from: people, need: Math.max(1, policy.need || all(people))};

	const named = whos
		.flatMap(who => keys.group(who) ?? [])
		.map(({name, members, need}) => ({name, from: members, need: need ?? all(members)}));
	const groups = people.length > 0 && !policy.need ? [...named, {from: people, need: all(people)}] : named;
	const members = groups.flatMap<Party>(group => group.from);
	const needs = groups.map(group => group.need);
	const isDisjoint = countPeople(members, keys) === members.length;
	const least = isDisjoint ? needs.reduce((sum, need) => sum + need) : Math.max(...needs);
	return {from: [...new Set([...members, ...people])], need: Math.max(least, policy.need || 0), groups};
}

/** Throws unless the list knows this name, address or group, or it is a key. `label` is what the error blames. */
export function checkKnown(who: Who, keys: KeyList, label: string): void {
	if (whyNoName(who)) {
		const problem = /\s/.test(who) ? 'Put commas between several.' : whyNoKey(who);
		if (problem) throw refuse(`${label} takes a trusted name or a public key. ${problem}`);
		return;
	}

	// A member may have been removed, but one in another letter case would lose their veto in silence.
	for (const member of keys.group(who)?.members.filter(each => !keys.knows(each)) ?? []) {
		const meant = keys.spellingOf(member);
		if (meant) throw refuse(`${who} lists ${member}, who is called ${meant} in ${keys.origin}. Mend that line.`);
	}

	if (keys.knows(who)) return;
	const [problem, example] = who.startsWith('@')
		? [`there is no group ${who}`, '<names>']
		: [`no key is trusted as "${who}"`, '<key>'];
	const meant = nearMiss(
		who,
		keys.lines.map(({name}) => name),
	);
	const remedy = meant ? `Did you mean ${meant}?` : `Add one: agent-console trust ${who} ${example}`;
	throw refuse(`${label}: ${problem} in ${keys.origin}. ${remedy}`);
}

/** The name as the list spells it. Logins such as GitHub's come in any letter case. */
export function spelledName(given: string, keys: KeyList, label = asOptions.for): Holder {
	const name = given.trim();
	if (name === '') throw refuse(`${label} is empty. If it comes from a variable, set that.`);
	if (whyNoName(name)) throw refuse(`${label} takes a name from ${keys.origin}.`);
	const found = keys.spellingOf(name);
	if (found !== undefined) return found;
	const meant = nearMiss(name, [...keys.names, ...keys.names.map(ownerName)]);
	const remedy = meant ? `Did you mean ${meant}?` : `To add someone who has no key: agent-console trust ${name} -`;
	throw refuse(`${label}: nobody is called "${name}" in ${keys.origin}. ${remedy}`);
}

/** If too few of those named could approve, says how many could, and why. */
function shortageOf({from, need}: Threshold, keys: KeyList): string | undefined {
	const keyless = from.filter(who => keys.keysOf(who).length === 0);
	const withKeys = from.filter(who => keys.keysOf(who).length > 0);
	const able = countPeople(withKeys, keys);
	if (able >= need) return undefined;
	const byPerson = groupBy(withKeys, who => keys.personOf(who));
	const sharing = [...byPerson.values()].filter(names => names.length > 1).flat();
	return [
		able === 0 ? 'nobody with a key.' : `only ${able} ${able === 1 ? 'person' : 'people'} with a key.`,
		...(keyless.length > 0 ? [`No key is trusted for ${keyless.join(', ')}.`] : []),
		...(sharing.length > 0 ? [`Names that share a key are one person: ${sharing.join(', ')}.`] : []),
	].join(' ');
}

/** Throws the reason if a policy is mistyped, or if nobody could meet it by this key list. */
export function checkPolicy(policy: Policy, keys: KeyList, labels = asOptions): Demand {
	checkShape(policy);
	const {from, need} = policy;
	if (from.length === 0) throw refuse(`Say who may decide with ${labels.from}, by trusted name, key or group.`);
	if (need !== undefined && !(Number.isInteger(need) && need > 0))
		throw refuse(`${labels.need} must be a whole number from 1 up.`);
	// Nobody is ever at an address such as human/alice or human/alice/*, so asking there would only run out of time.
	if (from.some(who => who.split('/').length === 2 || /\/[*>](?:\/|$)/.test(who)))
		throw refuse(`${labels.from}: an address has three parts and no wildcard. For all of a person's, give their name.`);
	for (const who of from) checkKnown(who, keys, labels.from);
	if (policy.for !== undefined) spelledName(policy.for, keys, labels.for);

	const demand = demandOf(policy, keys);
	for (const group of demand.groups ?? []) {
		const name = group.name ?? labels.from;
		if (need !== undefined && need < group.need)
			throw refuse(`${name} needs ${group.need} to approve. ${labels.need} may raise that number, and never lower it.`);
		const few = shortageOf(group, keys);
		if (few) throw refuse(`Too few remain in ${name}: it needs ${group.need}, and has ${few} Mend ${keys.origin}.`);
	}

	const few = shortageOf(demand, keys);
	if (!few) return demand;
	if (demand.need === 1) throw refuse(`${labels.from} names nobody who has a key in ${keys.origin}. Add theirs.`);
	throw refuse(
		`${demand.need} approvals are needed, and ${labels.from} names ${few} Lower ${labels.need}, or name more.`,
	);
}
