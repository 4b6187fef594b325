// Which keys are this program's own: the login's, and any that it was given to sign with.
import type {Signer, UserKey} from '../identity/keys.js';
import type {Connection} from './connect.js';
import {settingsOf} from './dialled.js';
import type {Settings} from './settings.js';

/** The login's keys come first, since they sign requests. A bearer JWT has a key but no seed, and it is still ours. */
export function ownKeysOf(source: Connection | Settings, ...given: (UserKey | undefined)[]): UserKey[] {
	const login = 'login' in source ? source.login : settingsOf(source)?.login;
	const keys = [login?.signer?.user, login?.jwt?.id.user, source.identity?.signer.user, ...given];
	return [...new Set(keys)].filter(key => key !== undefined);
}

/** What signs our receipts. The login's seed does even where sender identity is off. */
export const receiptSignerOf = (nc: Connection, signingKey?: Signer): Signer | undefined =>
	signingKey ?? settingsOf(nc)?.login.signer;
