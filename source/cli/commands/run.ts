import path from 'node:path';
import {leftOutMs} from '../../console/state/project.js';
import {Attachment} from '../../core/background/attachment.js';
import type {AgentSpec} from '../../core/background/messages.js';
import {statusIn} from '../../core/background/requests.js';
import {kindOf} from '../../core/coding-agents/agents/known.js';
import {Project, realFolder} from '../../core/coding-agents/project.js';
import {withoutSecrets} from '../../core/programs/environment.js';
import {TrustedKeys} from '../../core/trust/trusted-keys.js';
import type {Env} from '../../library/connection/options.js';
import {onInterrupt} from '../script/interrupts.js';
import {note} from '../script/output.js';
import {runConsole} from './console.js';
import type {WantedAgent} from './run/choose.js';
import {join} from './run/join.js';
import {type Plan, planFor, planReturn} from './run/plan.js';

/** Gives nothing if the person interrupts it. */
async function plan(project: Project, wanted: readonly WantedAgent[], env: Env): Promise<Plan | undefined> {
	const running = wanted.length > 0 ? [] : ((await statusIn(project.historyFolder))?.sessions ?? []);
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
export async function runAgents(wanted: readonly WantedAgent[], {notify}: {notify?: string}): Promise<number> {
	const env = withoutSecrets(process.env, {noContext: true});
	const project = new Project(realFolder('.'), env);
	const {server, agents, leftOut = []} = (await plan(project, wanted, env)) ?? {};
	if (!agents) return 0;
	const attach = (these: readonly AgentSpec[]) => join(project, {agents: these, env, notify, isConsole: true}, server);
	const attachment = new Attachment(project, await attach(agents), attach);
	const [first] = wanted.length > 0 ? agents : [];
	const isFirst = ({folder, name}: {folder: string; name: string}): boolean =>
		folder === first?.folder && name === kindOf(first.command).name;
	attachment.focused = attachment.sessions.find(isFirst)?.address;

	const code = await runConsole({
		connect: {},
		attachment,
		trusted: new TrustedKeys(),
		keepsHistory: true,
		host: {allow: []},
		isHosting: false,
		label: path.basename(project.folder) || project.folder,
		onOpen({notices}) {
			for (const problem of leftOut) notices.raise(problem, problem, leftOutMs);
		},
	});
	if (attachment.isDisplaced) note('Another console has taken over, with your drafts. The agents work on.');
	else if (code === 0) await attachment.leave();
	if (attachment.parting === 'leave them') note('The agents work on. To return to them, run here: agent-console run');
	return code;
}
