import {Failure, parseAgentId} from 'agent-console';

/** The public key that a flag gave. A mistyped one would match nobody, so it is refused at the start. */
export function userKey(text: string | undefined, flag: string): string {
	const id = parseAgentId(`$G.${text?.trim()}`);
	if (id) return id.user;
	throw new Failure('invalid', `${flag} needs a public user key: 56 characters that start with U. See --help.`);
}
