import {Failure} from '../../library/protocol/failure.js';
import {scriptFlags, scriptOptions} from './connection-flags.js';
import type {Values} from './flags.js';
import {policyFrom, signingKeyFrom, trustedKeysFrom, trustFlags} from './trust-flags.js';
import {durationOf, notBlank} from './values.js';

/** The flags of the commands that print an agent's reply. */
export const replyFlags = {
	saveTo: {value: '<folder>', help: 'save the files that the agent sends'},
	answer: {value: '<text>', help: 'answer every question with this text'},
	expect: {
		value: '<text>',
		help: 'exit 0 only if the whole reply is this text, ignoring case and outer spaces, and a trusted key signed it',
	},
	from: {value: '<who>', isRepeatable: true, help: "whose signature counts (default: the address's)"},
	need: {value: '<n>', help: 'give 1 if any one of several in --from will do'},
	unverified: {help: 'with --expect, accept whoever answers'},
	...trustFlags,
	idleTimeout: {value: '<duration>', help: 'give up after this much silence (default 60s)'},
	...scriptFlags('one event per line'),
} as const;

export function replyOptions(flags: Values<typeof replyFlags>) {
	if ((flags.from || flags.unverified) && (flags.expect === undefined || (flags.from && flags.unverified))) {
		throw new Failure('invalid', '--from and --unverified each go with --expect, and not with each other.');
	}

	if (flags.need !== undefined && !flags.from) throw new Failure('invalid', '--need goes with --from.');
	return {
		...scriptOptions(flags),
		saveTo: flags.saveTo,
		answer: notBlank(flags.answer, '--answer'),
		expect: notBlank(flags.expect, '--expect'),
		needsProof: flags.expect !== undefined && !flags.unverified,
		policy: flags.from && policyFrom(flags),
		askingKey: flags.from && signingKeyFrom({}, process.env)?.user,
		trusted: trustedKeysFrom(flags),
		idleTimeoutMs: durationOf(flags.idleTimeout, '--idle-timeout'),
	};
}

export type ReplyOptions = ReturnType<typeof replyOptions>;
