import type {InboxRequest} from '../../core/inbox/request.js';
import {dotted} from '../../core/text/words.js';
import type {TrustedKeys} from '../../core/trust/trusted-keys.js';
import type {Block} from '../../tui/text/block.js';
import {deskCaption, keyOf} from '../transcript/captions.js';
import {field} from './fields.js';

const meanings = {
	verified: 'verified: the holder of this key signed this request.',
	claimed: 'claimed: it names a key, without a signature. Anyone can do that.',
	unsigned: 'unsigned: it names no key.',
};

export function senderDetails({from, terms}: InboxRequest, trusted: TrustedKeys): Block[] {
	const key = keyOf(from);
	const name = from.trust === 'verified' && key && (trusted.nameOf(key) ?? 'no. /trust adds it.');
	const rows = {
		identity: meanings[from.trust],
		source: from.desk && deskCaption(from.desk),
		key,
		trusted: name,
		account: from.id && dotted(from.id.slice(0, from.id.lastIndexOf('.')), 'by its own word'),
		address: from.address && dotted(from.address, 'registered with this key, which any key may do'),
		'unproved name': from.name,
		wants: terms?.confirm ? 'a signed decision' : terms?.expect ? `the reply "${terms.expect}"` : 'a reply',
	};
	return Object.entries(rows).flatMap(([label, value]) => (value ? field(label, value) : []));
}
