import {keysFileOf, TrustedKeys} from '../../core/trust/trusted-keys.js';
import type {Policy, PolicyLabels} from '../../library/approvals/policy.js';
import {readText} from '../../library/connection/files.js';
import type {Env} from '../../library/connection/options.js';
import {type Signer, signerFromSeed} from '../../library/identity/keys.js';
import {Failure, messageOf} from '../../library/protocol/failure.js';
import type {Values} from './flags.js';
import {countOf, notBlank} from './values.js';

export const trustFlags = {
	trustedKeys: {value: '<file>', help: 'the trusted keys, in place of ~/.config/agent-console/trusted-keys'},
};

export const policyFlags = {
	from: {
		value: '<who>',
		isRepeatable: true,
		help: 'who may decide: trusted names, groups such as @prod, or public keys (repeatable, or with commas between)',
	},
	need: {value: '<n>', help: "how many of them must approve (default: all, or the group's number)"},
	for: {value: '<who>', help: 'on whose behalf it is asked; somebody else must then be among those who approve'},
	...trustFlags,
} as const;

/** The further flags of the commands that ask people. */
export const askingFlags = {
	notify: {value: '<command>', help: 'run this on asking, at half time and at the end, with JSON on stdin'},
	signingKey: {value: '<file>', help: 'your own seed, if it is not the login; its owner is the default --for'},
} as const;

/** For `checkPolicy`, so that its errors name the flags. */
export const policyLabels: PolicyLabels = {from: '--from', need: '--need', for: '--for'};

/** The key list that the flags name. Its file is not read until `load` is called. */
export const trustedKeysFrom = (flags: Values<typeof trustFlags>): TrustedKeys =>
	new TrustedKeys(keysFileOf(flags.trustedKeys, process.env));

/** The items of a repeatable flag that also takes commas, or lines. A value with none at all is likely an unset variable. */
export const listOf = (values: readonly string[] = [], flag: string): string[] =>
	values.flatMap(value => {
		notBlank(value.replaceAll(',', ''), flag);
		return value.split(/[,\r\n]/).flatMap(item => item.trim() || []);
	});

/** It is not checked against the key list here: `checkPolicy` does that. */
export const policyFrom = (flags: Values<typeof policyFlags>): Policy => ({
	from: listOf(flags.from, '--from'),
	need: countOf(flags.need, '--need'),
	for: notBlank(flags.for, '--for'),
});

export const signingKeyFileFrom = (flags: {readonly signingKey?: string}, env: Env): string | undefined =>
	flags.signingKey ?? (env.AGENT_CONSOLE_SIGNING_KEY || undefined);

export function signingKeyFrom(flags: {readonly signingKey?: string}, env: Env): Signer | undefined {
	const file = signingKeyFileFrom(flags, env);
	const text = file && readText(file, 'signing key');
	try {
		return text === undefined ? undefined : signerFromSeed(text);
	} catch (error) {
		const source = flags.signingKey === undefined ? 'AGENT_CONSOLE_SIGNING_KEY' : '--signing-key';
		throw new Failure('invalid', `Cannot use the file that ${source} names. ${messageOf(error)}`);
	}
}
