import {type Holder, isAddress} from '../../library/approvals/who.js';

/**
 * Where the team's server lets a key take replies, given the names that it is trusted under, in the list's order. An
 * address keeps its slashes, so that its inbox is one token and never lies inside a person's.
 */
export const inboxPrefixFor = (names: readonly Holder[]): string =>
	`_INBOX.${names.find(name => !isAddress(name)) ?? names[0]}`;
