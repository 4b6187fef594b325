import path from 'node:path';
import {Attachment} from '../../core/background/attachment.js';
import type {AgentSpec, Status} from '../../core/background/messages.js';
import {statusIn} from '../../core/background/requests.js';
import {Project, realFolder} from '../../core/coding-agents/project.js';
import {withoutSecrets} from '../../core/programs/environment.js';
import {isTaskAddress} from '../../core/tasks/task.js';
import {TrustedKeys} from '../../core/trust/trusted-keys.js';
import type {Env} from '../../library/connection/options.js';
import {onEndSignal, onInterrupt} from '../script/interrupts.js';
import {note} from '../script/output.js';
import type {ConsoleOptions} from './console.js';
import type {WantedAgent} from './run/choose.js';
import {join} from './run/join.js';
import {type Plan, planFor, planReturn} from './run/plan.js';

/** Gives nothing if the person interrupts it. */
async function plan(wanted: readonly WantedAgent[], status: Status | undefined, env: Env): Promise<Plan | undefined> {
	// The console asks for the agents of tasks by itself.
	const running = wanted.length > 0 ? [] : (status?.sessions ?? []).filter(({address}) => !isTaskAddress(address));
	const interrupted = new AbortController();
	const heedSignals = onInterrupt(() => {
		// A second signal ends us at once.
		heedSignals();
		interrupted.abort();
	});
	const {signal} = interrupted;
	try {
		const made = await (running.length > 0 ? planReturn(running, env, signal) : planFor(wanted, env, signal));
		return signal.aborted ? undefined : made;
	} catch (error) {
		if (signal.aborted) return undefined;
		throw error;
	} finally {
		heedSignals();
	}
}

/** The console, attached to the project's background process. */
export async function runAgents(
	wanted: readonly WantedAgent[],
	{notify, onOpen}: Pick<ConsoleOptions, 'notify' | 'onOpen'>,
): Promise<number> {
	// It loads while we wait for other programs.
	const loading = import('./console.js');
	const env = withoutSecrets(process.env, {noContext: true});
	const project = new Project(realFolder('.'), env);
	const status = await statusIn(project.historyFolder);
	const {server, agents, leftOut = []} = (await plan(wanted, status, env)) ?? {};
	if (!agents) return 0;
	const attach = (these: readonly AgentSpec[]) => join(project, {agents: these, env, notify, isConsole: true}, server);
	const attachment = new Attachment(project, agents, attach);
	if (wanted.length > 0) attachment.focused = attachment.sessions[0]?.address;
	if (status) await attachment.joined;

	const {runConsole} = await loading;
	const code = await runConsole({
		connect: {},
		attachment,
		trusted: new TrustedKeys(),
		keepsHistory: true,
		host: {allow: []},
		isHosting: false,
		label: path.basename(project.folder) || project.folder,
		onOpen(app, quit) {
			app.project?.tellLeftOut(leftOut);
			onOpen?.(app, quit);
		},
	});
	if (attachment.isDisplaced) note('Another console has taken over, with your drafts. The agents work on.');
	else if (code === 0) await Promise.race([attachment.leave(), new Promise(onEndSignal)]);
	if (attachment.parting === 'leave them') note('The agents work on. To return to them, run here: agent-console run');
	return code;
}
