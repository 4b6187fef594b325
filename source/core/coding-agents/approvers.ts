// Puts a coding agent's requests for permission to named people as signed decisions, in place of the prompt's caller.
import {type ConfirmResult, confirm} from '../../library/approvals/confirm.js';
import type {ApprovalNews} from '../../library/approvals/confirm-options.js';
import {rejectionNotesOf} from '../../library/approvals/evidence.js';
import {progressOf, summaryOf} from '../../library/approvals/judge.js';
import type {KeyList} from '../../library/approvals/key-list.js';
import {countNamed, demandOf, type Policy} from '../../library/approvals/policy.js';
import {describeDemand} from '../../library/approvals/request.js';
import type {Connection} from '../../library/connection/connect.js';
import {messageOf} from '../../library/protocol/failure.js';
import {saveReceipt} from '../approvals/receipt-files.js';
import type {Log} from '../programs/log.js';
import {hasLeft, type Prompt} from '../programs/service.js';
import type {TrustedKeys} from '../trust/trusted-keys.js';
import {type Asker, whileCallerStays} from './permission.js';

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
	if (news.type === 'waiting' && news.request.terms) {
		return `Waiting for approval by ${describeDemand(news.request.terms)}.`;
	}

	if (news.type !== 'decided' || news.verdict.decision !== 'undecided') return undefined;
	return `Still waiting for ${news.verdict.undecided.join(', ')}: ${progressOf(news.verdict)}.`;
}

/** Such as "rejected by bob: not on a Friday". */
function outcomeOf(result: ConfirmResult): string {
	const notes = rejectionNotesOf(result.evidence);
	return summaryOf(result) + (notes.length > 0 ? `: ${notes.join('; ')}` : '');
}

/** Saves the decisions if that was asked for, and logs them. Nothing may run without its record, so a failure throws. */
function record(result: ConfirmResult, {receipts, log}: Settings): void {
	const file = receipts && saveReceipt(`${receipts}/`, result);
	log(`A step was ${summaryOf(result)}${file ? `. Saved ${file}` : '.'}`);
}

export const askingApprovers =
	(nc: Connection, settings: Settings): Asker =>
	async ({question, prompt, signal, tell}) => {
		const {address, trusted, withinMs, log} = settings;
		const {sender} = prompt;
		const who = sender ? trusted.describe(sender.key) : 'an unverified sender';
		let result: ConfirmResult;
		try {
			result = await whileCallerStays(prompt, signal, stays =>
				confirm(nc, {
					text: `${question.text}\n\n${address} asks this for a prompt from ${who}.`,
					policy: policyFor(prompt, settings, trusted.load()),
					askingKey: sender?.key,
					keys: () => trusted.load(),
					within: withinMs,
					signal: stays,
					trace: false,
					onNews(news) {
						const line = progressLine(news);
						if (line) tell(line);
					},
				}),
			);
			record(result, settings);
		} catch (error) {
			// The cause may name files on this machine, and only the operator can mend it.
			log(`A step was not allowed. ${messageOf(error)}`);
			throw new Error("No decision could be had or saved. The agent's log says why.");
		}

		if (result.decision !== 'approved') throw new Error(`It was ${outcomeOf(result)}`);
		if (await hasLeft(prompt.stream)) throw new Error('The caller has gone.');
		tell(`It was ${outcomeOf(result)}.`);
		return 'once';
	};
