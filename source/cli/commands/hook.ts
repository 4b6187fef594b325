// The hook itself. Both agents run the tool when a hook fails, so every failure here becomes an answer, with exit 0.
import {checkApproval, summaryWithNotes} from '../../core/approvals/approval.js';
import type {HookAgent} from '../../core/coding-agents/agents/kind.js';
import {approvalOfStep} from '../../core/coding-agents/step-approval.js';
import {StaleStep, watchFiles} from '../../core/coding-agents/watched-files.js';
import {answerOf, type HookOutcome} from '../../core/hooks/answer.js';
import {filesIn, forbiddenCommandIn, type HookEvent, type HookKind, matchesAny} from '../../core/hooks/event.js';
import {questionOf} from '../../core/hooks/question.js';
import {watchAgent} from '../../core/hooks/watch-agent.js';
import {safe} from '../../core/text/safe.js';
import type {ConfirmResult} from '../../library/approvals/confirm.js';
import {progressOf, summaryOf} from '../../library/approvals/judge.js';
import {closeConnection, dial} from '../../library/connection/connect.js';
import {resolveSettings} from '../../library/connection/settings.js';
import {Failure, messageOf} from '../../library/protocol/failure.js';
import type {HookValues} from '../arguments/hook-flags.js';
import {policyLabels, signingKeyFrom} from '../arguments/trust-flags.js';
import {nextCrash, onEndSignal} from '../script/interrupts.js';
import {withNotifier} from '../script/notifying.js';
import {note, printJson} from '../script/output.js';
import {
	agentNamed,
	checkOutOfReach,
	entryVersion,
	type HookOptions,
	hookOptionsFrom,
	installedEnv,
} from './hook/options.js';
import {readEvent} from './hook/stdin.js';

/** Both agents time a hook out after ten minutes, unless its entry says otherwise. Claude then runs the tool. */
const defaultWithinMs = 9 * 60_000;

function answer(kind: HookKind, {type, reason}: HookOutcome): number {
	const said = `agent-console: ${safe(reason)}`;
	const printed = answerOf(kind, {type, reason: said});
	if (printed) printJson(printed);
	else if (type === 'failed') note(said);
	return 0;
}

function outcomeOf(result: ConfirmResult, whyWithdrawn: string | undefined): HookOutcome {
	const {decision, undecided} = result;
	if (decision === 'undecided') {
		const waiting = `It was waiting for ${undecided.join(', ')} (${progressOf(result)}).`;
		return {type: 'failed', reason: `this was not approved, because ${whyWithdrawn ?? 'time ran out'}. ${waiting}`};
	}

	const summary = summaryWithNotes(result, '\n');
	return {type: decision, reason: summary === summaryOf(result) ? `${summary}.` : summary};
}

async function ask(
	agent: HookAgent,
	event: HookEvent,
	options: HookOptions,
	isInstalled: boolean,
): Promise<HookOutcome> {
	const {policy, trusted, receipts, notify, withinMs = defaultWithinMs} = options;
	const env = isInstalled ? installedEnv() : process.env;
	const project = agent.hooks.projectOf(event, {env, isInstalled});
	checkOutOfReach(project, options, options.connect, env);
	checkApproval({policy, trusted, receipts}, policyLabels);
	const askingKey = signingKeyFrom(options, env)?.user;
	const whyStale = watchFiles(agent.hooks.editingTools.includes(event.tool) ? filesIn(event) : [], project);
	const request = {...questionOf(agent, event, project), policy, trusted, askingKey, withinMs, receipts};

	const withdrawal = new AbortController();
	const {signal} = withdrawal;
	onEndSignal(() => withdrawal.abort(`${agent.title} stopped waiting`));
	const stopWatching = watchAgent(agent, event, process.env, reason => withdrawal.abort(reason));
	const nc = await dial(resolveSettings(options.connect, {ignoresVariables: isInstalled}));
	const result = await withNotifier(notify, async notifier => {
		try {
			return await approvalOfStep(nc, {...request, notifier, signal, whyStale});
		} finally {
			stopWatching();
			await closeConnection(nc);
		}
	});
	if (result.unsaved) note(`agent-console: ${result.unsaved}`);
	return outcomeOf(result, signal.reason);
}

async function decide(name: string | undefined, flags: HookValues): Promise<number> {
	const agent = agentNamed(name);
	if ((flags.entryVersion ?? entryVersion) !== entryVersion)
		throw new Failure('invalid', 'A newer agent-console installed this hook. Upgrade, or run hook --install again.');
	if (flags.global) throw new Failure('invalid', '--global goes with --install or --uninstall.');
	const options = hookOptionsFrom(flags);
	const event = await readEvent();
	if (typeof event === 'string') throw new Failure('invalid', `The event on stdin ${event}.`);

	const forbidden = forbiddenCommandIn(event, process.argv[1] ?? '');
	if (forbidden) {
		const reason = `a gated agent may not run \`agent-console ${forbidden}\`. Only a person may, in their own terminal.`;
		return answer(event.kind, {type: 'rejected', reason});
	}

	// Under `serve --approvers`, an answer to the agent's own question would take the approvers' place.
	const isLeftToAgent =
		Boolean(process.env.AGENT_CONSOLE_APPROVERS) || agent.hooks.interactiveTools.includes(event.tool);
	if (event.kind === 'prompts' && isLeftToAgent) return 0;
	if (!matchesAny(event, options.patterns)) return 0;
	try {
		return answer(event.kind, await ask(agent, event, options, flags.entryVersion !== undefined));
	} catch (error) {
		if (error instanceof StaleStep) return answer(event.kind, {type: 'rejected', reason: error.message});
		throw error;
	}
}

/** `isPrompts` is what the command line says. It counts only if there is no event to say which kind of hook this is. */
export async function answerFailure(error: unknown, isPrompts: boolean): Promise<number> {
	const event = await readEvent();
	const cause = `${error instanceof Failure ? '' : 'Unexpected error: '}${messageOf(error)}`;
	const reason = `this needs approval, which could not be had. ${cause}`;
	const kind = typeof event !== 'string' ? event.kind : isPrompts ? 'prompts' : 'gate';
	return answer(kind, {type: 'failed', reason});
}

export function runHook(name: string | undefined, flags: HookValues): Promise<number> {
	const crash = nextCrash();
	const isPrompts = flags.prompts === true && !flags.gate;
	return Promise.race([decide(name, flags), crash]).catch(error => answerFailure(error, isPrompts));
}
