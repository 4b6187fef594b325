import {parseObject} from '../protocol/json.js';
import type {AgentId} from './agent-id.js';
import {malformedHeader} from './sender-header.js';

type Headers = Readonly<Record<string, readonly string[]>>;

/** A request as it arrived. A nats.js `Msg` fits, and so does a message that JetStream has stored. */
export type Arrival = {
	readonly subject: string;
	readonly data: Uint8Array;
	readonly headers?: Headers | Iterable<readonly [string, readonly string[]]>;
	/** The headers of a message from a JetStream `getMessage()`, which uses this name for them. */
	readonly header?: Arrival['headers'];
};

export function headersOf(request: Arrival): Headers | undefined {
	try {
		const {headers = request.header} = request;
		return headers && Symbol.iterator in headers ? Object.fromEntries(headers) : headers;
	} catch {
		// nats.js decodes headers on first use, and throws on a name that it would not write itself.
		throw malformedHeader();
	}
}

/** Whether the subject that was signed is the one that arrived, allowing for a token that an import put in. */
export function isSignedSubject(sub: string, arrived: string, account: string, tokenPosition?: number): boolean {
	if (tokenPosition === undefined) return sub === arrived;
	const tokens = arrived.split('.');
	if (tokens[tokenPosition - 1] !== account) return false;
	return sub === arrived || sub === tokens.toSpliced(tokenPosition - 1, 1).join('.');
}

/** Compares an ID with the stamp that a server puts on requests that cross accounts. */
export function compareStamp(headers: Headers | undefined, id: AgentId): 'absent' | 'agrees' | 'disagrees' {
	const [value, ...others] = headers?.['Nats-Request-Info'] ?? [];
	if (value === undefined) return 'absent';
	const stamp = others.length === 0 ? parseObject(value) : undefined;
	const agrees = stamp?.acc === id.account && (stamp.user === undefined || stamp.user === id.user);
	return agrees ? 'agrees' : 'disagrees';
}
