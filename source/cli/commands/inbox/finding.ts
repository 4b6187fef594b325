import type {HostSettings} from '../../../core/inbox/host-settings.js';
import type {InboxRequest} from '../../../core/inbox/request.js';
import type {Visit, VisitOptions} from '../../../core/inbox/visit.js';
import type {TrustedKeys} from '../../../core/trust/trusted-keys.js';
import {Failure, messageOf} from '../../../library/protocol/failure.js';
import type {ScriptOptions} from '../../script/connection.js';
import {note} from '../../script/output.js';

export type InboxOptions = ScriptOptions & {
	readonly host: HostSettings;
	readonly trusted: TrustedKeys;
	/** The start of a request's hash, in lower case. */
	readonly id?: string;
};

/** Reports each kind of trouble once, since a caller that is refused keeps asking. */
export function visitOptions({id, trusted}: InboxOptions): VisitOptions {
	const told = new Set<string>();
	function tell(text: string): void {
		if (!told.has(text)) note(text);
		told.add(text);
	}

	return {
		id,
		onFull: () => tell('More decisions wait than can be listed: 100 in all, and 20 from one sender.'),
		onRefused: key => tell(`Refused ${trusted.describe(key)}, whom --allow does not list.`),
		onError: error => tell(messageOf(error)),
	};
}

/** The request that has this ID. Throws if none or several wait. */
export function onlyRequest({requests, owner}: Visit, id: string): InboxRequest {
	const [request, other] = requests;
	if (request && !other) return request;
	const ids = requests.map(({digest}) => `\n  ${digest}`).join('');
	throw new Failure(
		'incomplete',
		request
			? `${requests.length} requests have an ID that starts with ${id}. Give more of it:${ids}`
			: `No request ${id} waits for ${owner}. It may have been decided or withdrawn, or its caller needs a longer --timeout. See: agent-console inbox`,
	);
}
