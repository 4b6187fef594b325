import {Failure} from '../protocol/failure.js';
import {asInCode} from './options.js';

/** An inbox ends in a random part, so a permission has to cover all that is under its prefix. */
export function permissionForInbox(inbox: string): string {
	const tokens = inbox.split('.');
	const random = tokens.findIndex((token, index) => index > 0 && /^[\w-]{20,}$/.test(token));
	return tokens.length === 1 ? inbox : [...tokens.slice(0, random), '>'].join('.');
}

export function denial(
	operation: 'publish' | 'subscription',
	subject: string,
	{spell = asInCode, isInbox = subject.startsWith('_INBOX')} = {},
): Failure {
	const verb = operation === 'publish' ? 'publish' : 'subscribe';
	const allowed = isInbox ? permissionForInbox(subject) : 'it';
	const orPrefix =
		isInbox && verb === 'subscribe' ? `, or set ${spell('inboxPrefix')} to a prefix that is allowed` : '';
	return new Failure(
		'unreachable',
		`Permission denied: this user may not ${verb} to ${subject}. Ask the server's operator to allow ${allowed}${orPrefix}.`,
		'denied',
	);
}
