import type {NatsConnection} from '@nats-io/transport-node';
import {setInboxPrefix} from '../nats-internals/private-fields.js';
import {isPrefix} from '../protocol/subjects.js';
import type {Settings} from './settings.js';
import {forgetUserInfo, userInfo} from './user-info.js';

/**
 * Moves a new connection to the suggested inbox prefix, if the server grants that one and not the default. Elsewhere the
 * default must stay, since permissions and kept replies may depend on it. Signing needs the same answer from the server,
 * so asking costs no round trip of its own.
 */
export async function findInboxPrefix(
	nc: NatsConnection,
	{login, inboxPrefixOf}: Settings,
): Promise<string | undefined> {
	const prefix = login.method === 'nkey' ? await inboxPrefixOf?.(login.principal) : undefined;
	if (prefix === undefined || !isPrefix(prefix)) return undefined;
	setInboxPrefix(nc, prefix);
	const info = await userInfo(nc);
	const allows = (subject: string): boolean => 'user' in info && info.maySubscribe.includes(subject);
	if (allows(`${prefix}.>`) && !allows('_INBOX.>') && !allows('>')) return prefix;
	setInboxPrefix(nc, undefined);
	if ('problem' in info && info.problem === 'denied') forgetUserInfo(nc);
	return undefined;
}
