import path from 'node:path';
import type {HookAgent} from '../../../core/coding-agents/agents/kind.js';
import {hookAgents} from '../../../core/coding-agents/agents/known.js';
import {loginFiles, refuseInside} from '../../../core/coding-agents/folder.js';
import {patternOf} from '../../../core/hooks/event.js';
import {expandHome} from '../../../library/connection/files.js';
import type {ConnectOptions, Env} from '../../../library/connection/options.js';
import {Failure, messageOf} from '../../../library/protocol/failure.js';
import {nearMiss} from '../../../library/protocol/near-miss.js';
import {didYouMean} from '../../arguments/arguments.js';
import {optionsFromFlags} from '../../arguments/connection-flags.js';
import type {HookValues} from '../../arguments/hook-flags.js';
import {policyFrom, trustedKeysFrom} from '../../arguments/trust-flags.js';
import {durationOf, notBlank} from '../../arguments/values.js';

/** The format of what `--install` writes. Every later release must still run the entries of this one. */
export const entryVersion = '1';

/** An installed hook's variables. A project's own NATS_URL is for its code, and must not send approvals elsewhere. */
export const installedEnv = (): Env =>
	Object.fromEntries(Object.entries(process.env).filter(([name]) => !/^(?:NATS|AGENT_CONSOLE)_/.test(name)));

export function agentNamed(name = ''): HookAgent {
	const agent = hookAgents.find(each => each.name === name);
	if (agent) return agent;
	const names = hookAgents.map(each => each.name);
	const meant = nearMiss(name, names);
	throw new Failure(
		'invalid',
		`hook takes ${names.join(' or ')}. ${meant ? didYouMean(meant) : 'For other agents, use serve.'}`,
	);
}

function checkedPattern(source: string): RegExp {
	notBlank(source, '--only');
	try {
		return patternOf(source);
	} catch (error) {
		throw new Failure(
			'invalid',
			`--only takes a regular expression. ${messageOf(error)}. Write .* for any text, and put \\ before a plain ( or [.`,
		);
	}
}

export function hookOptionsFrom(flags: HookValues) {
	const folder = notBlank(flags.receipts, '--receipts');
	return {
		connect: optionsFromFlags(flags),
		policy: policyFrom(flags),
		trusted: trustedKeysFrom(flags),
		patterns: (flags.only ?? []).map(checkedPattern),
		withinMs: durationOf(flags.within, '--within', {mostDays: 20}),
		// The slash makes it a folder even before it exists.
		receipts: folder && path.join(path.resolve(expandHome(folder, process.env)), path.sep),
		notify: notBlank(flags.notify, '--notify'),
		signingKey: flags.signingKey && path.resolve(flags.signingKey),
	};
}

export type HookOptions = ReturnType<typeof hookOptionsFrom>;

/** Throws if an agent that works in this folder could read or change what guards it. */
export function checkOutOfReach(folder: string, options: HookOptions, connect: ConnectOptions, env: Env): void {
	refuseInside(folder, {
		'key list': [options.trusted.file?.path],
		seed: [...loginFiles(connect, env), options.signingKey],
		'receipts folder': [options.receipts],
	});
}
