import type {HostSettings} from '../../core/inbox/host-settings.js';
import {maskSeeds} from '../../core/text/secrets.js';
import type {TrustedKeys} from '../../core/trust/trusted-keys.js';
import {checkKnown} from '../../library/approvals/policy.js';
import type {Env} from '../../library/connection/options.js';
import {Failure} from '../../library/protocol/failure.js';
import {isToken} from '../../library/protocol/subjects.js';
import {under, type Values} from './flags.js';
import {listOf, signingKeyFrom} from './trust-flags.js';
import {durationOf} from './values.js';

export const registrationFlags = {
	owner: {
		value: '<token>',
		help: 'the owner in your address (default: the name that your key is trusted under, else your user name)',
	},
	name: {value: '<token>', help: "the name in your address (default: this machine's)"},
	description: {value: '<text>', help: 'what callers see about you'},
	minSenderTrust: {value: '<min>', help: 'any (default), or signed to refuse unsigned senders'},
	allow: {value: '<who>', isRepeatable: true, help: 'accept only this trusted name, group or key (repeatable)'},
	operator: {
		value: '<who>',
		isRepeatable: true,
		help: 'let this trusted name, group or key cancel any prompt (repeatable)',
	},
	signingKey: {value: '<file>', help: "sign receipts with this seed, not the login's"},
	heartbeat: {value: '<duration>', help: 'the time between heartbeats'},
} as const;

export const hostFlags = under('Host mode', {
	...registrationFlags,
	answerWithin: {value: '<duration>', help: 'fail a request unanswered this long (default 1h)'},
	notify: {value: '<command>', help: 'in the console, run this as each request comes and ends, with JSON on stdin'},
});

type Given = Values<typeof hostFlags>;

/** The flag's value or else the first variable's, with the name to blame if it is wrong. */
function firstOf(flag: string, value: string | undefined, variables: string[], env: Env): [string, string | undefined] {
	const variable = variables.find(name => env[name]);
	return value === undefined && variable ? [variable, env[variable]] : [flag, value];
}

export function tokenOf(value: string | undefined, source: string): string | undefined {
	// An address is public, so a seed that strayed here must go no further.
	if (value === undefined || (isToken(value) && !value.includes('/') && maskSeeds(value) === value)) return value;
	throw new Failure('invalid', `${source} must be one subject token. Use letters, digits, "-" and "_".`);
}

function addressPart(part: 'owner' | 'name', agent: string, flags: Given, env: Env): string | undefined {
	const prefixes = [`SYNADIA_${agent.replaceAll('-', '_')}`, 'SYNADIA', 'NATS_AGENT'];
	const variables = prefixes.map(prefix => `${prefix}_${part}`.toUpperCase());
	const [source, value] = firstOf(`--${part}`, flags[part], variables, env);
	return tokenOf(value, source);
}

function minSenderTrust(flags: Given, env: Env): HostSettings['minSenderTrust'] {
	const [source, value] = firstOf('--min-sender-trust', flags.minSenderTrust, ['NATS_MIN_SENDER_TRUST'], env);
	if (value === undefined || value === 'any' || value === 'signed') return value;
	throw new Failure('invalid', `${source} must be "any" or "signed".`);
}

export function knownOf(values: readonly string[] | undefined, flag: string, trusted: TrustedKeys): string[] {
	const whos = listOf(values, flag);
	for (const who of whos) checkKnown(who, trusted.load(), flag);
	return whos;
}

function wholeSecondsOf(value: string | undefined, flag: string, limit?: {mostDays: number}): number | undefined {
	const ms = durationOf(value, flag, limit);
	if (ms === undefined || ms % 1000 === 0) return ms && ms / 1000;
	throw new Failure('invalid', `${flag} must come to a whole number of seconds.`);
}

export const hostSettingsFrom = (flags: Given, env: Env, trusted: TrustedKeys, agent = 'human'): HostSettings => ({
	owner: addressPart('owner', agent, flags, env),
	name: addressPart('name', agent, flags, env),
	description: flags.description,
	minSenderTrust: minSenderTrust(flags, env),
	allow: knownOf(flags.allow, '--allow', trusted),
	operators: knownOf(flags.operator, '--operator', trusted),
	trusted,
	signingKey: signingKeyFrom(flags, env),
	heartbeatSeconds: wholeSecondsOf(flags.heartbeat, '--heartbeat', {mostDays: 1}),
	answerWithinSeconds: wholeSecondsOf(flags.answerWithin, '--answer-within'),
});
