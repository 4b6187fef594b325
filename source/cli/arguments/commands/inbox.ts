import {Failure} from '../../../library/protocol/failure.js';
import {define} from '../command.js';
import {scriptFlags, scriptOptions} from '../connection-flags.js';
import type {Values} from '../flags.js';
import {badUsage, unreachable} from '../help.js';
import {hostFlags, hostSettingsFrom} from '../host-flags.js';
import {trustedKeysFrom, trustFlags} from '../trust-flags.js';

/** These include all of `host`'s flags, so that one shell alias serves `host` and the inbox commands. */
export const inboxFlags = (json: string) => ({
	noHistory: {help: 'do not store a decision for audit'},
	...trustFlags,
	...hostFlags,
	...scriptFlags(json),
});

export const aboutVisits = `It joins the bus for a moment under a name of its own, whatever --name says,
so it takes nothing away from a console of yours.`;

export function requestIdOf(text: string | undefined): string {
	if (/^[\da-f]{4,64}$/i.test(text ?? '')) return (text as string).toLowerCase();
	throw new Failure('invalid', "Give a request's ID, of at least 4 hex digits. To list them: agent-console inbox");
}

export function inboxOptions(flags: Values<ReturnType<typeof inboxFlags>>) {
	const trusted = trustedKeysFrom(flags);
	return {...scriptOptions(flags), trusted, host: hostSettingsFrom(flags, process.env, trusted)};
}

export const inbox = define({
	name: 'inbox',
	usage: '[id]',
	maxInput: 1,
	summary: 'list the decisions that wait for you, or read one',
	about: `List the decisions that wait for you, each with an ID. With an ID, print that
request whole, through $PAGER on a terminal.`,
	notes: aboutVisits,
	flags: inboxFlags("an array; with an ID, one object with the files' contents"),
	examples: ['agent-console inbox', 'agent-console inbox 3fa2c1d9'],
	exitCodes: {0: 'listed, even if nothing waits', 2: badUsage, 3: unreachable, 4: 'an unknown or ambiguous ID'},
	async run({input: [id], flags}) {
		const options = {...inboxOptions(flags), id: id === undefined ? undefined : requestIdOf(id)};
		return (await import('../../commands/inbox.js')).runInbox(options);
	},
});
