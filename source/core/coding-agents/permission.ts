// Only a plain yes allows. Whatever else happens, our own faults included, the agent is told no.

import type {PermissionOption} from '@agentclientprotocol/sdk';
import type {Connection} from '../../library/connection/connect.js';
import type {QuestionForm} from '../../library/protocol/controls.js';
import {messageOf} from '../../library/protocol/failure.js';
import {officialInboxPrefix} from '../../library/protocol/subjects.js';
import {whileCallerStays} from '../programs/caller.js';
import type {Prompt} from '../programs/service.js';
import {decisionIn} from '../text/decision-words.js';
import {describeToolCall, type ToolCall} from './tool-call.js';

type PermissionQuestion = {
	/** What the agent wants to do. */
	readonly text: string;
	/** What to call a yes, if it counts for more than one step. */
	readonly yes?: string;
	/** The agent's own name for allowing this from now on, if that is on offer. */
	readonly always?: string;
	/** What that allows beyond what its name says. */
	readonly alwaysAlso?: string;
};

type Answer = 'once' | 'always' | 'no';

/** Puts a question to whoever decides. It rejects, with the reason for the caller, if nobody did. */
export type Asker = (asking: {
	readonly question: PermissionQuestion;
	readonly prompt: Prompt;
	/** Aborted when the agent no longer waits for the answer. */
	readonly signal: AbortSignal;
	/** Sends the caller a line of progress. */
	tell(text: string): void;
	/** Tells the agent why the step is rejected. */
	explain(reason: string): void;
	/** Says why a yes would no longer count, if it would not. */
	whyStale?(): string | undefined;
}) => Promise<Answer>;

type Options = {
	readonly offersAlways: boolean;
	readonly alwaysAlso?: string;
	ask(question: PermissionQuestion): Promise<Answer>;
	tell(text: string): void;
};

/** The option to give the agent. It is never `reject_always`, which would outlive this question. */
export async function askPermission(
	call: ToolCall,
	options: readonly PermissionOption[],
	{offersAlways, alwaysAlso, ask, tell}: Options,
): Promise<PermissionOption | undefined> {
	const ofKind = (kind: PermissionOption['kind']) => options.find(option => option.kind === kind);
	const choices = {once: ofKind('allow_once'), always: offersAlways ? ofKind('allow_always') : undefined};
	try {
		if (!choices.once) throw new Error('The agent offers no way to allow it just once.');
		const answer = await ask({text: describeToolCall(call), always: choices.always?.name, alwaysAlso});
		return (answer !== 'no' && choices[answer]) || ofKind('reject_once');
	} catch (error) {
		tell(`Not allowed. ${messageOf(error)}`);
		return ofKind('reject_once');
	}
}

/** Puts any question to whoever sent the prompt. Rejects if no answer comes. */
export async function askSender(
	prompt: Prompt,
	text: string,
	{form, withinMs, signal}: {form: QuestionForm; withinMs: number; signal: AbortSignal},
): Promise<string> {
	const answer = await whileCallerStays(prompt, signal, stays =>
		prompt.stream.ask(text, {form, timeoutMs: withinMs, signal: stays}),
	);
	return answer.prompt;
}

/** A caller that takes updates lists the choices itself, and has more room for a diff without them in the text. */
function wordsOf({text, always, alwaysAlso}: PermissionQuestion, {stream}: Prompt): string {
	const also = always !== undefined && alwaysAlso ? `also allows ${alwaysAlso}.` : '';
	if (stream.controls.updates) return also ? `${text}\n\nAnswering "always" ${also}` : text;
	if (always === undefined) return `${text}\n\nAnswer yes or no.`;
	return `${text}\n\nAnswer yes, no, or always for "${always}".${also && ` That ${also}`}`;
}

/** Asks whoever sent the prompt. Any answer but a plain yes or no rejects the step, and is the reason. */
export const askingCaller =
	(nc: Connection, withinMs: number): Asker =>
	async ({question, prompt, signal, explain}) => {
		const {always, yes = 'Yes, once'} = question;
		// On a server with no logins, every inbox is as open as that one, so refusing would protect nobody.
		if (nc.info?.auth_required && prompt.stream.replySubject.startsWith(`${officialInboxPrefix}.`))
			throw new Error(
				`Other agents could answer for you under ${officialInboxPrefix}. The operator can have people decide, with --approvers.`,
			);
		const form = {
			isPermission: true,
			choices: [
				{answer: 'yes', label: yes},
				...(always === undefined ? [] : [{answer: 'always', label: `Always: ${always.replace(/^Yes, (and )?/, '')}`}]),
				{answer: 'no', label: 'No'},
			],
		};
		const answer = await askSender(prompt, wordsOf(question, prompt), {form, withinMs, signal});
		if (always !== undefined && /^always[.!]?$/i.test(answer.trim())) return 'always';
		const decision = decisionIn(answer);
		if (decision) return decision === 'approve' ? 'once' : 'no';
		explain(`The user says: ${answer}`);
		throw new Error('Only a plain yes allows. The agent gets your words.');
	};
