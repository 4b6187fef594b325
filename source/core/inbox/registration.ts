import {hostname, userInfo} from 'node:os';
import {KeyList} from '../../library/approvals/key-list.js';
import {type Address, isAddress, standsFor} from '../../library/approvals/who.js';
import {trustOf} from '../../library/caller/directory.js';
import type {Connection} from '../../library/connection/connect.js';
import {ownKeysOf, receiptSignerOf} from '../../library/connection/own-keys.js';
import {signingOf} from '../../library/connection/signing.js';
import type {AgentServiceOptions} from '../../library/host/options.js';
import type {AgentId} from '../../library/identity/agent-id.js';
import type {UserKey} from '../../library/identity/keys.js';
import type {Agent} from '../../library/protocol/agent.js';
import {Failure} from '../../library/protocol/failure.js';
import {isToken, toToken} from '../../library/protocol/subjects.js';
import type {HostSettings} from './host-settings.js';

function userName(): string {
	try {
		return userInfo().username;
	} catch {
		// A container's user may have no entry in the password file.
		return process.env.USER ?? '';
	}
}

export const defaultOwner = (): string => toToken(userName()) || 'someone';

/** The owner in an agent's address: the one that was given, else the one that our own key is trusted as, else the user. */
export function ownerOf(nc: Connection, settings: HostSettings, agent = 'human'): string {
	const {owner, trusted, signingKey} = settings;
	if (owner !== undefined) return owner;
	// The key that signs receipts comes first, since callers judge us by that one.
	const ownKeys = [signingKey?.user ?? [], ownKeysOf(nc)].flat();
	const names = ownKeys.flatMap(key => trusted?.load().namesOf(key) ?? []).map(name => name.split('/'));
	const ofAddresses = names.flatMap(([first, second]) => (first === agent && second) || []);
	const ofPeople = names.flatMap(parts => (parts.length === 1 ? parts : []));
	// A person's key may also be trusted at a shared inbox, or for an agent that has another owner.
	const owners = agent === 'human' ? [...ofPeople, ...ofAddresses] : [...ofAddresses, ...ofPeople];
	return owners.find(isToken) ?? defaultOwner();
}

/** A newcomer who lacks the team's key list gets an address that the server denies, and no permission is missing. */
export function withOwnerRemedy(error: unknown, nc: Connection, settings: HostSettings): unknown {
	const {owner, trusted} = settings;
	const ownKeys = ownKeysOf(nc, settings.signingKey?.user);
	const isUnlisted = owner === undefined && ownKeys.length > 0 && !ownKeys.some(key => trusted?.nameOf(key));
	if (!(isUnlisted && error instanceof Failure && error.reason === 'denied')) return error;
	const remedy = `Your key is not in the key list, so that address has your user name. If the team knows you by another, give --owner, or its list with --trusted-keys.`;
	return new Failure(error.kind, `${error.message} ${remedy}`, error.reason);
}

/** `confirm` looks for a person under their own name, so at a shared inbox they would never be asked, and never know. */
export function whyNotAsked(keys: KeyList, key: UserKey, address: Address): string | undefined {
	const people = keys.namesOf(key).filter(name => !isAddress(name));
	const [person] = people;
	if (person === undefined || people.some(name => standsFor(name, address))) return undefined;
	return `Decisions for ${person}, or for a group with ${person} in it, will not reach ${address}. To take those, host with --owner ${person} too, or run: agent-console inbox`;
}

export const isRegisteredWith = (id: AgentId, agent: Agent): boolean =>
	agent.metadata.user_nkey === id.user && agent.metadata.account === id.account && trustOf(agent) === 'verified';

export const machineName = (): string => toToken(hostname().split('.')[0] ?? '').slice(0, 56) || 'console';

/** The options of a service that say who it is, and who may ask or stop it. `onRefused` hears of each key that is turned away. */
export async function identityOptions(nc: Connection, settings: HostSettings, onRefused: (key: string) => void) {
	const {allow, operators = [], trusted, minSenderTrust, heartbeatSeconds} = settings;
	const signing = await signingOf(nc);
	// With a seed, callers may be relying on our signature, so there is no falling back to unsigned.
	if (!signing.signs && (signing.isRequired || nc.identity)) {
		throw new Failure(
			'invalid',
			`Hosting did not start, because this login cannot sign (${signing.reason}). ${signing.remedy}`,
		);
	}

	// If the key list cannot be read, this throws, and the request is refused.
	const admits = (whos: readonly string[], key: string): boolean =>
		(trusted?.load() ?? new KeyList()).admits(whos, key);
	return {
		nc,
		identity: nc.identity,
		signingKey: receiptSignerOf(nc, settings.signingKey),
		heartbeatSeconds,
		minSenderTrust: allow.length > 0 ? 'signed' : minSenderTrust,
		operators: operators.length > 0 ? (key: string) => admits(operators, key) : undefined,
		nameOfKey: key => trusted?.nameOf(key),
		acceptSender(sender) {
			if (allow.length === 0) return true;
			if (sender.trust !== 'verified') return false;
			const isAllowed = admits(allow, sender.id.user);
			if (!isAllowed) onRefused(sender.id.user);
			return isAllowed;
		},
	} satisfies Partial<AgentServiceOptions>;
}
