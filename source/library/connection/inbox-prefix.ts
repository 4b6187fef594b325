import type {NatsConnection} from '@nats-io/transport-node';
import {setInboxPrefix} from '../nats-internals/private-fields.js';
import {isPrefix} from '../protocol/subjects.js';
import type {Settings} from './settings.js';
import {forgetUserInfo, userInfo} from './user-info.js';

/**
 * Moves a new connection to the suggested inbox prefix, if the server grants that one and not the one that it has.
 * Elsewhere the prefix must stay, since permissions and kept replies may depend on it. Gives the prefix in use.
 */
export async function findInboxPrefix(nc: NatsConnection, settings: Settings): Promise<string | undefined> {
	const {login, inboxPrefix, inboxPrefixOf} = settings;
	const suggested = login.method === 'nkey' ? await inboxPrefixOf?.(login.principal) : undefined;
	if (suggested === undefined || suggested === inboxPrefix || !isPrefix(suggested)) return inboxPrefix;
	setInboxPrefix(nc, suggested);
	// Signing needs the same answer, so this costs no round trip of its own.
	const info = await userInfo(nc);
	const allows = (subject: string): boolean => 'user' in info && info.maySubscribe.includes(subject);
	if (allows(`${suggested}.>`) && ![`${inboxPrefix ?? '_INBOX'}.>`, '>'].some(allows)) return suggested;
	setInboxPrefix(nc, inboxPrefix);
	if ('problem' in info && info.problem === 'denied') forgetUserInfo(nc);
	return inboxPrefix;
}
