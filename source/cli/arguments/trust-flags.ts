import {keysFileOf, TrustedKeys} from '../../core/trust/trusted-keys.js';
import {Failure} from '../../library/protocol/failure.js';
import type {Values} from './flags.js';

export const trustFlags = {
	trustedKeys: {value: '<file>', help: 'the trusted keys, in place of\n~/.config/agent-console/trusted-keys'},
};

export const quorumFlags = {
	from: {
		value: '<who>',
		isRepeatable: true,
		help: 'who may decide: trusted names or public keys\n(repeatable, or with commas between)',
	},
	need: {value: '<n>', help: 'how many of them must approve (default: all)'},
	...trustFlags,
} as const;

/** Not read yet. */
export const trustedKeysFrom = (flags: Values<typeof trustFlags>): TrustedKeys =>
	new TrustedKeys(keysFileOf(flags.trustedKeys, process.env));

export function listOf(values: readonly string[] = [], flag: string): string[] {
	const items = values.flatMap(value => value.split(',')).map(item => item.trim());
	// An unset shell variable must not quietly take an approver off the list.
	if (items.includes(''))
		throw new Failure('invalid', `${flag} has an empty item. If it comes from a variable, set that.`);
	return items;
}
