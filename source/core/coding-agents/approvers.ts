// Puts a coding agent's requests for permission to named people as signed decisions, in place of the prompt's caller.

import type {ApprovalNews} from '../../library/approvals/confirm-options.js';
import {rejectionNotesOf} from '../../library/approvals/evidence.js';
import {progressOf, summaryOf} from '../../library/approvals/judge.js';
import type {KeyList} from '../../library/approvals/key-list.js';
import {countNamed, demandOf, type Policy} from '../../library/approvals/policy.js';
import {describeDemand} from '../../library/approvals/request.js';
import type {Connection} from '../../library/connection/connect.js';
import {messageOf} from '../../library/protocol/failure.js';
import {type ApprovalResult, summaryWithNotes} from '../approvals/approval.js';
import {hasLeft, whileCallerStays} from '../programs/caller.js';
import type {Log} from '../programs/log.js';
import type {Prompt} from '../programs/service.js';
import type {TrustedKeys} from '../trust/trusted-keys.js';
import type {Asker} from './permission.js';
import {approvalOfStep} from './step-approval.js';
import {StaleStep} from './watched-files.js';

export type Approvers = {
	readonly policy: Omit<Policy, 'for'>;
	/** The folder in which each decision is saved. */
	readonly receipts?: string;
};

type Settings = Approvers & {
	/** The address of the agent that asks. */
	readonly address: string;
	readonly trusted: TrustedKeys;
	/** Whether the operator has said who may prompt. */
	readonly knowsSenders: boolean;
	readonly withinMs: number;
	readonly log: Log;
};

/** A stranger could be any one of the approvers under another key, so where several are named, one is not enough. */
function policyFor({sender}: Prompt, {policy, knowsSenders}: Settings, keys: KeyList): Policy {
	if (sender?.name !== undefined || knowsSenders) return {...policy, for: sender?.name};
	const {from, need} = demandOf(policy, keys);
	return need === 1 && countNamed(from, keys) > 1 ? {...policy, need: 2} : policy;
}

function progressLine(news: ApprovalNews): string | undefined {
	if ('verdict' in news && news.verdict.heldBack) return `Still waiting: ${progressOf(news.verdict)}.`;
	if (news.type === 'waiting' && news.request.terms) {
		return `Waiting for approval by ${describeDemand(news.request.terms)}.`;
	}

	if (news.type !== 'decided' || news.verdict.decision !== 'undecided') return undefined;
	return `Still waiting for ${news.verdict.undecided.join(', ')}: ${progressOf(news.verdict)}.`;
}

export const askingApprovers =
	(nc: Connection, settings: Settings): Asker =>
	async ({question, prompt, signal, tell, explain, whyStale}) => {
		const {address, trusted, withinMs, receipts, log} = settings;
		const {sender} = prompt;
		const who = sender ? trusted.describe(sender.key) : 'an unverified sender';
		let result: ApprovalResult;
		try {
			result = await whileCallerStays(prompt, signal, stays =>
				approvalOfStep(nc, {
					text: `${question.text}\n\n${address} asks this for a prompt from ${who}.`,
					policy: policyFor(prompt, settings, trusted.load()),
					askingKey: sender?.key,
					trusted,
					withinMs,
					receipts: receipts && `${receipts}/`,
					signal: stays,
					whyStale,
					// This runs in the async context of the agent's process, which an earlier prompt may have started.
					trace: prompt.stream.thread ?? false,
					onNews(news) {
						const line = progressLine(news);
						if (line) tell(line);
					},
				}),
			);
			const {saved, unsaved} = result;
			log(`A step was ${summaryOf(result)}.${saved ? ` Saved ${saved}` : ''}${unsaved ? ` ${unsaved}` : ''}`);
		} catch (error) {
			if (error instanceof StaleStep) throw error;
			// The cause may name files on this machine, and only the operator can mend it.
			log(`A step was not allowed. ${messageOf(error)}`);
			throw new Error("No decision could be had or saved. The agent's log says why.");
		}

		const notes = result.decision === 'rejected' ? rejectionNotesOf(result.evidence) : [];
		if (notes.length > 0) explain(`An approver says: ${notes.join('\n')}`);
		if (result.decision !== 'approved') throw new Error(`It was ${summaryWithNotes(result)}`);
		if (await hasLeft(prompt.stream)) throw new Error('The caller has gone.');
		tell(`It was ${summaryWithNotes(result)}.`);
		return 'once';
	};
