import {type Holder, isAddress} from '../../library/approvals/who.js';
import type {UserKey} from '../../library/identity/keys.js';
import {ifReadable} from '../files/disk.js';
import {keysFileOf, TrustedKeys} from './trusted-keys.js';

/**
 * Where the team's server lets a key take replies, given the names that it is trusted under, in the list's order. An
 * address keeps its slashes, so that its inbox is one token and never lies inside a person's.
 */
export const inboxPrefixFor = (names: readonly Holder[]): string =>
	`_INBOX.${names.find(name => !isAddress(name)) ?? names[0]}`;

/** Nothing if the key is not listed. A list that cannot be read is left to the commands that depend on it. */
export function listedInboxPrefix(key: UserKey, keysFlag: string | undefined): string | undefined {
	const keys = ifReadable(() => new TrustedKeys(keysFileOf(keysFlag, process.env)).load());
	const names = keys?.entries.filter(entry => entry.key === key).map(({name}) => name) ?? [];
	return names.length > 0 ? inboxPrefixFor(names) : undefined;
}
