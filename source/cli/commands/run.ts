import path from 'node:path';
import {Project} from '../../core/coding-agents/project.js';
import {withoutSecrets} from '../../core/programs/environment.js';
import {findProgram} from '../../core/programs/find.js';
import {safeLine} from '../../core/text/safe.js';
import {TrustedKeys} from '../../core/trust/trusted-keys.js';
import type {Env} from '../../library/connection/options.js';
import {Failure, messageOf} from '../../library/protocol/failure.js';
import {needTerminal} from '../arguments/values.js';
import {findNatsServer} from '../nats-server/find.js';
import {startPrivateBus} from '../nats-server/private-bus.js';
import {onInterrupt} from '../script/interrupts.js';
import {note} from '../script/output.js';
import {runConsole} from './console.js';
import {LocalAgents} from './run/agents.js';
import {type Candidate, candidatesFor, prepare, realFolder, type WantedAgent} from './run/choose.js';

/** How long the console says why an agent was left out. Its log keeps that. */
const leftOutMs = 30_000;

type Plan = {
	readonly server: string;
	readonly ready: readonly Candidate[];
	/** Why agents that the user has, and did not name, are left out. */
	readonly leftOut: readonly string[];
	/** Whether the user named the agents. If so, all must start, and otherwise one is enough. */
	readonly isNamed: boolean;
};

function cannotStart(problems: readonly string[], heading = 'run cannot start.'): Failure {
	const list = [...new Set(problems)].map(problem => `- ${problem.replaceAll('\n', '\n  ')}`).join('\n');
	return new Failure(
		'invalid',
		`${heading}\n\n${list}\n\nTo look around with scripted agents, run: agent-console demo`,
	);
}

const problemsOf = (candidates: readonly Candidate[]): string[] => candidates.flatMap(({problems}) => problems);

/** Finds the server and the agents, offering to install what it can. Throws with all that is missing. */
async function planFor(wanted: readonly WantedAgent[], env: Env, signal: AbortSignal): Promise<Plan> {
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
	const ready = candidates.filter(({problems}) => problems.length === 0);
	if (ready.length < (isNamed ? candidates.length : 1)) throw cannotStart(problemsOf(candidates));
	return {server, ready, leftOut: problemsOf(candidates), isNamed};
}

/** Starts the private server and the agents, calls `onStarted`, and runs the console until it ends. */
async function work(
	plan: Plan,
	project: Project,
	env: Env,
	signal: AbortSignal,
	onStarted: () => void,
): Promise<number> {
	const {server, ready, leftOut, isNamed} = plan;
	note(`Starting ${new Intl.ListFormat('en-GB').format(new Set(ready.map(({kind}) => kind.title)))}…`);
	const bus = await startPrivateBus(server, ['person', 'agents']);
	const agents = new LocalAgents(bus, project, env);
	try {
		const started = await Promise.all(ready.map(each => agents.start(each, signal)));
		signal.throwIfAborted();
		const addresses = started.flatMap(({address}) => address ?? []);
		const problems = [...leftOut, ...started.flatMap(({problem}) => problem ?? [])];
		if (addresses.length < (isNamed ? ready.length : 1)) throw cannotStart(problems);
		onStarted();
		return await runConsole({
			connect: bus.loginOf('person'),
			trusted: new TrustedKeys(),
			keepsHistory: true,
			historyFolder: project.historyFolder,
			host: {allow: []},
			isHosting: false,
			label: path.basename(project.folder) || project.folder,
			ownAgents: addresses,
			onOpen({notices}) {
				for (const problem of problems) notices.raise(problem, problem, leftOutMs);
				agents.log = line => notices.record(safeLine(line, 1000));
				agents.onLost = error => notices.raise('agent', `${messageOf(error)} Quit, and start again.`);
			},
		});
	} finally {
		await agents.stop();
		await bus.stop();
	}
}

/** The console on a private server, with coding agents that end when it does. */
export async function runAgents(wanted: readonly WantedAgent[]): Promise<number> {
	const env = withoutSecrets(process.env, {noContext: true});
	const project = new Project(realFolder('.'), env);
	const interrupted = new AbortController();
	const heedSignals = onInterrupt(() => {
		// A second signal ends us at once, and leaves the agents to the guard.
		heedSignals();
		interrupted.abort();
	});
	try {
		project.open();
		const plan = await planFor(wanted, env, interrupted.signal);
		return await work(plan, project, env, interrupted.signal, heedSignals);
	} catch (error) {
		if (!interrupted.signal.aborted) throw error;
		return 0;
	} finally {
		heedSignals();
		project.close();
	}
}
