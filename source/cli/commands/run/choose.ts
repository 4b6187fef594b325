// Which agents `run` starts, and what it says of those that it cannot.
import {createInterface} from 'node:readline/promises';
import {adapterFolder, installAdapter, pinnedPackage, withCachedAdapter} from '../../../core/coding-agents/adapters.js';
import type {AgentKind} from '../../../core/coding-agents/agents/kind.js';
import {isKnown, knownAgents} from '../../../core/coding-agents/agents/known.js';
import {kindBehind} from '../../../core/coding-agents/agents/recognise.js';
import {whyNodeUnfit, whyUnavailable} from '../../../core/coding-agents/installed.js';
import {realFolder} from '../../../core/coding-agents/project.js';
import {
	describeSettings,
	recordTrust,
	trustQuestion,
	untrustedSettingsOf,
} from '../../../core/coding-agents/trust/folder-trust.js';
import {findProgram} from '../../../core/programs/find.js';
import {decisionIn} from '../../../core/text/decision-words.js';
import {safeLine} from '../../../core/text/safe.js';
import {expandHome, shown} from '../../../library/connection/files.js';
import type {Env} from '../../../library/connection/options.js';
import {Failure, messageOf} from '../../../library/protocol/failure.js';
import {note} from '../../script/output.js';

export type WantedAgent = {readonly kind: AgentKind; readonly folder: string; readonly mode?: string};

/** One agent in one folder, and whether it can start there. */
export type Candidate = WantedAgent & {
	/** The folder that it works in, with symbolic links resolved. */
	readonly folder: string;
	/** Why it cannot start. Each sentence comes with its remedy. */
	readonly problems: readonly string[];
	/** Whether the user has this agent at all. */
	readonly isPresent: boolean;
	/** Whether all that it lacks is an adapter that we can install. */
	readonly isInstallable: boolean;
	/** Whether the person has said that they do not trust its folder. */
	readonly isDeclined?: boolean;
};

function resolveFolder(given: string, env: Env): {folder: string; problem?: string} {
	try {
		// Not every shell expands a ~ that follows an =.
		return {folder: realFolder(expandHome(given, env))};
	} catch (error) {
		return {folder: given, problem: messageOf(error)};
	}
}

function inspect({kind: wanted, folder: given, mode}: WantedAgent, env: Env): Candidate {
	const kind = isKnown(wanted) ? withCachedAdapter(wanted, env) : wanted;
	const {folder, problem} = resolveFolder(given, env);
	const hasCommand = findProgram(kind.command[0], env) !== undefined;
	// Each agent's own program has the agent's name, whether or not that program speaks ACP.
	const isPresent = hasCommand || findProgram(kind.name, env) !== undefined;
	const nodeProblem = isPresent && !hasCommand ? whyNodeUnfit(kind, env) : undefined;
	const problems = [problem, whyUnavailable(kind, env), nodeProblem].filter(each => each !== undefined);
	const isInstallable =
		isKnown(kind) && isPresent && !hasCommand && problems.length === 1 && findProgram('npm', env) !== undefined;
	return {kind, folder, mode, problems, isPresent, isInstallable};
}

/** With none wanted, every known agent in this folder. Throws if one is named twice for a folder. */
export function candidatesFor(wanted: readonly WantedAgent[], env: Env): Candidate[] {
	const all = knownAgents.map(kind => ({kind, folder: '.'}));
	const candidates = (wanted.length > 0 ? wanted : all).map(each => inspect(each, env));
	const twice = candidates.find(
		({kind, folder}, index) =>
			candidates.findIndex(each => each.kind.name === kind.name && each.folder === folder) < index,
	);
	if (!twice) return candidates;
	const problem = `${twice.kind.title} is named twice for ${safeLine(twice.folder)}, where only one can run.`;
	throw new Failure('invalid', `${problem} Name it once, or give the second a folder: ${twice.kind.name}=<folder>`);
}

/** Asks on the terminal, and gives true only for a plain yes. The end of input is a no. */
async function agrees(question: string, signal: AbortSignal): Promise<boolean> {
	// Without `terminal`, the terminal itself edits the line, and Ctrl+C stays a signal.
	const lines = createInterface({input: process.stdin, output: process.stderr, terminal: false});
	const closed = new Promise<string>(resolve => lines.once('close', () => resolve('')));
	try {
		return decisionIn(await Promise.race([lines.question(`${question} [y/N] `, {signal}), closed])) === 'approve';
	} finally {
		lines.close();
	}
}

/** Offers each missing adapter once, and gives the candidates as they then stand. */
async function offerAdapters(candidates: readonly Candidate[], env: Env, signal: AbortSignal) {
	const failures = new Map<string, string>();
	const lacking = candidates.filter(each => each.isInstallable).map(each => each.kind);
	for (const kind of new Set(lacking.filter(isKnown))) {
		note(`${kind.title} needs an adapter to work here: ${pinnedPackage(kind)}`);
		if (!(await agrees(`Install it with npm, into ${shown(adapterFolder(kind, env))}?`, signal))) continue;
		note('Installing. This can take a minute.');
		await installAdapter(kind, env, signal).catch(error => {
			signal.throwIfAborted();
			failures.set(kind.name, messageOf(error));
		});
	}

	return candidates.map((each): Candidate => {
		const failure = failures.get(each.kind.name);
		if (failure) return {...each, problems: [failure]};
		return each.isInstallable ? inspect(each, env) : each;
	});
}

/** Shows what an untrusted folder's own settings would run, and asks. A no leaves the agent out. */
async function askForTrust(candidate: Candidate, env: Env, signal: AbortSignal): Promise<Candidate> {
	const place = {kind: kindBehind(candidate.kind), folder: candidate.folder, env};
	const files = candidate.problems.length > 0 ? [] : untrustedSettingsOf(place);
	if (files.length === 0) return candidate;
	note(describeSettings(place, files));
	if (!(await agrees(trustQuestion(place), signal))) {
		return {
			...candidate,
			isDeclined: true,
			problems: [`${place.kind.title} is left out, since ${safeLine(place.folder)} is not trusted.`],
		};
	}

	recordTrust(place);
	return candidate;
}

/** Asks the person for what the agents need before they start, and gives the candidates as they then stand. */
export async function prepare(candidates: readonly Candidate[], env: Env, signal: AbortSignal): Promise<Candidate[]> {
	const prepared: Candidate[] = [];
	for (const each of await offerAdapters(candidates, env, signal)) prepared.push(await askForTrust(each, env, signal));
	return prepared;
}
