// What `run` settles in the foreground, where it can still ask the person and exit 2.
import type {AgentSpec} from '../../../core/background/messages.js';
import {kindOf} from '../../../core/coding-agents/agents/known.js';
import {findProgram} from '../../../core/programs/find.js';
import type {Env} from '../../../library/connection/options.js';
import {Failure, messageOf} from '../../../library/protocol/failure.js';
import {needTerminal} from '../../arguments/values.js';
import {findNatsServer} from '../../nats-server/find.js';
import {note} from '../../script/output.js';
import {type Candidate, candidatesFor, prepare, type WantedAgent} from './choose.js';

export type Plan = {
	/** The path of a nats-server, unless the background process is running already. */
	readonly server?: string;
	readonly agents: readonly AgentSpec[];
	/** Why agents that the user has, and did not name, are left out. */
	readonly leftOut: readonly string[];
};

function cannotStart(problems: readonly string[], heading = 'run cannot start.'): Failure {
	const list = [...new Set(problems)].map(problem => `- ${problem.replaceAll('\n', '\n  ')}`).join('\n');
	return new Failure(
		'invalid',
		`${heading}\n\n${list}\n\nTo look around with scripted agents, run: agent-console demo`,
	);
}

const problemsOf = (candidates: readonly Candidate[]): string[] => candidates.flatMap(({problems}) => problems);

const readyOf = (candidates: readonly Candidate[]): AgentSpec[] =>
	candidates.flatMap(({kind: {command}, folder, mode, problems}) =>
		problems.length > 0 ? [] : {command, folder, mode},
	);

/**
 * Finds the server and the agents, offering to install what it can. Throws with all that is missing. Agents that were
 * named must all start, but for a no to trust, and otherwise one is enough.
 */
export async function planFor(wanted: readonly WantedAgent[], env: Env, signal: AbortSignal): Promise<Plan> {
	const isNamed = wanted.length > 0;
	const all = candidatesFor(wanted, env);
	const found = isNamed ? all : all.filter(({isPresent}) => isPresent);
	const mayStart = ({problems, isInstallable}: Candidate): boolean => problems.length === 0 || isInstallable;
	const hasAgents = isNamed ? found.every(mayStart) : found.some(mayStart);
	const missing = problemsOf(found.length > 0 ? found : all);
	const heading = found.length > 0 ? undefined : 'No coding agent is installed. Any one of these will do.';
	// Where apt can fetch a server, none is missing, and none is fetched for a run that cannot start.
	if (!hasAgents && findProgram('apt-get', env)) throw cannotStart(missing, heading);
	const server = await findNatsServer({minVersion: '2.9', say: note}).catch(error => {
		throw cannotStart([...missing, messageOf(error)], heading);
	});
	if (!hasAgents) throw cannotStart(missing, heading);

	needTerminal();
	const candidates = await prepare(found, env, signal);
	const agents = readyOf(candidates);
	const needed = isNamed ? candidates.filter(({isDeclined}) => !isDeclined).length : 1;
	if (agents.length === 0 || agents.length < needed) throw cannotStart(problemsOf(candidates));
	return {server, agents, leftOut: problemsOf(candidates)};
}

/** For a return to agents that are running. Nothing may keep the person from them, but a folder may need trust anew. */
export async function planReturn(running: readonly AgentSpec[], env: Env, signal: AbortSignal): Promise<Plan> {
	needTerminal();
	const wanted = running.map(({command, folder, mode}) => ({kind: kindOf(command), folder, mode}));
	const candidates = await prepare(candidatesFor(wanted, env), env, signal);
	return {agents: readyOf(candidates), leftOut: problemsOf(candidates)};
}
