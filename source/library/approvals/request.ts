import * as v from 'valibot';
import {isUserKey, shortKey, type UserKey} from '../identity/keys.js';
import {sha256} from '../identity/reply-digest.js';
import {decodeEnvelope, type Envelope} from '../protocol/envelope.js';
import {Failure} from '../protocol/failure.js';
import {whyNoName} from './key-lines.js';
import type {KeyList} from './key-list.js';
import {checkPolicy, type Demand, type Policy, spelledName, type Threshold} from './policy.js';
import type {GroupName, Party} from './who.js';

/** The policy as a request carries it, so that people see it and sign it. It is the asker's own word. */
export type ApprovalTerms = Demand & {
	readonly for?: Party;
	/** The owners of the keys that asked, where they are not the person in `for`. */
	readonly askers?: readonly Party[];
	/** When the asker stops waiting, in RFC 3339. It is shown, and never judged. */
	readonly until?: string;
};

/** What people are asked to decide. A receipt names it by `digest`, the SHA-256 of `payload`. */
export type ApprovalRequest = {
	readonly payload: Uint8Array;
	readonly digest: string;
	readonly envelope: Envelope;
	readonly terms?: ApprovalTerms;
};

/** What people call a request: the start of its digest. */
export const shortId = (digest: string): string => digest.slice(0, 8);

const maxNames = 1000;
const maxGroups = 100;

const who = v.pipe(
	v.string(),
	v.check(text => !whyNoName(text) || isUserKey(text)),
);
const whos = v.pipe(v.array(who), v.maxLength(maxNames));
const threshold = {from: whos, need: v.pipe(v.number(), v.integer(), v.minValue(1))};
const schema = v.object({
	...threshold,
	groups: v.optional(v.pipe(v.array(v.object({...threshold, name: v.optional(who)})), v.maxLength(maxGroups))),
	for: v.nullish(who),
	askers: v.optional(whos),
	until: v.optional(v.pipe(v.string(), v.isoTimestamp())),
});

/** The `terms` field of an envelope, or nothing if it is missing or malformed. */
export function parseTerms(value: unknown): ApprovalTerms | undefined {
	const parsed = v.safeParse(schema, value);
	return parsed.success ? {...parsed.output, for: parsed.output.for ?? undefined} : undefined;
}

/** Throws if the payload is no request, or if its terms are malformed, since they might then be ignored. */
export function readRequest(payload: Uint8Array): ApprovalRequest {
	const envelope = decodeEnvelope(payload);
	const terms = parseTerms(envelope.extras.terms);
	if (!terms && 'terms' in envelope.extras) throw new Failure('invalid', "The request's terms are malformed.");
	return {payload, digest: sha256(payload), envelope, terms};
}

/** Throws as `checkPolicy` does. `askingKeys` are the asker's own, the login's first. */
export function termsOf(policy: Policy, keys: KeyList, askingKeys: readonly UserKey[], until: Date): ApprovalTerms {
	const demand = checkPolicy(policy, keys);
	if (demand.from.length > maxNames || (demand.groups?.length ?? 0) > maxGroups)
		throw new Failure('invalid', `A request can name at most ${maxNames} people and ${maxGroups} groups. Name fewer.`);
	const owners = askingKeys.flatMap<Party>(
		key => keys.withRetired.nameOf(key) ?? (demand.from.includes(key) ? key : []),
	);
	const onBehalfOf = policy.for === undefined ? owners[0] : spelledName(policy.for, keys);
	const askers = [...new Set(owners)].filter(owner => owner !== onBehalfOf);
	return {...demand, for: onBehalfOf, askers: askers.length > 0 ? askers : undefined, until: until.toISOString()};
}

/** Such as "2 of @prod", "1 of alice, bob" or "alice". */
export function describeDemand({from, need, groups = []}: Demand): string {
	const describe = (part: Threshold & {readonly name?: GroupName}): string => {
		const names = part.from.map(each => (isUserKey(each) ? shortKey(each) : each)).join(', ');
		return !part.name && part.need === 1 && part.from.length === 1 ? names : `${part.need} of ${part.name ?? names}`;
	};

	const [first, second] = groups;
	if (!first) return describe({from, need});
	if (!second && first.from.length === from.length) return describe({...first, need: Math.max(need, first.need)});
	const isRaised = need > groups.reduce((sum, group) => sum + group.need, 0);
	return groups.map(describe).join(' and ') + (isRaised ? `, and ${need} in all` : '');
}
