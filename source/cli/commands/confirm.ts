import {Approval, type ApprovalResult, checkApproval} from '../../core/approvals/approval.js';
import type {Notifier} from '../../core/approvals/notifier.js';
import {decisionsAsData} from '../../core/approvals/wording.js';
import type {BusConnection} from '../../core/bus/bus.js';
import {safeLine} from '../../core/text/safe.js';
import {stopwatch} from '../../core/text/time.js';
import {dotted} from '../../core/text/words.js';
import type {TrustedKeys} from '../../core/trust/trusted-keys.js';
import type {ApprovalNews} from '../../library/approvals/confirm-options.js';
import {type ApprovalVerdict, progressOf, summaryOf} from '../../library/approvals/judge.js';
import type {Policy} from '../../library/approvals/policy.js';
import {maxPayloadOf} from '../../library/connection/delivery.js';
import {Deadline} from '../../library/protocol/deadline.js';
import {Failure} from '../../library/protocol/failure.js';
import {describeSize} from '../../library/protocol/sizes.js';
import type {Trace} from '../../library/trace/thread.js';
import {policyLabels} from '../arguments/trust-flags.js';
import type {ScriptOptions} from '../script/connection.js';
import {decisionLine} from '../script/decisions.js';
import {withFleet} from '../script/fleet.js';
import {onInterrupt} from '../script/interrupts.js';
import {withNotifier} from '../script/notifying.js';
import {note, print, printJson, showStatus} from '../script/output.js';
import {ConfirmAttachments} from './confirm/attachments.js';

export type ConfirmCommandOptions = ScriptOptions & {
	readonly text: string;
	readonly policy: Policy;
	readonly trusted: TrustedKeys;
	readonly askingKey?: string;
	readonly withinMs: number;
	readonly attach: readonly string[];
	readonly readsStdin: boolean;
	readonly receipt?: string;
	readonly notify?: string;
	readonly trace: Trace;
};

const exitCodes = {approved: 0, rejected: 1, undecided: 4};
/** How often a log gets the status line, which a terminal redraws every second. */
const reminderSeconds = 60;
const lateInput = 'input came too late to be attached';
const lateInputRemedy =
	'Input came on stdin after people were asked, so the request was withdrawn. To wait for it, add: --attach -';

/** Tells on stderr how the request stands, until `stop`. */
function showProgress(deadline: Deadline, trusted: TrustedKeys) {
	const isLog = !process.stderr.isTTY;
	let verdict: ApprovalVerdict | undefined;
	let seconds = 0;
	const show = ({isWorthLogging}: {isWorthLogging: boolean}): void => {
		if (verdict?.decision !== 'undecided') return;
		const left = `${stopwatch(deadline.leftMs + 999)} left`;
		const status = dotted(`Waiting for ${verdict.undecided.join(', ')}`, progressOf(verdict), left);
		if (isLog && isWorthLogging) note(status);
		showStatus(status);
	};

	const timer = setInterval(() => show({isWorthLogging: ++seconds % reminderSeconds === 0}), 1000);
	return {
		onNews(news: ApprovalNews): void {
			showStatus('');
			if (news.type === 'asked') note(`Asked ${safeLine(news.address)}`);
			else if (news.type === 'note') note(safeLine(`${news.address}: ${news.text}`, 600));
			else verdict = news.verdict;
			if (news.type === 'decided') note(decisionLine(news.evidence, trusted.latest));
			show({isWorthLogging: 'verdict' in news});
		},
		stop(): void {
			clearInterval(timer);
			showStatus('');
		},
	};
}

async function ask(
	{nc, tracker}: BusConnection,
	files: ConfirmAttachments,
	{text, policy, trusted, askingKey, withinMs, receipt, trace}: ConfirmCommandOptions,
	notifier?: Notifier,
): Promise<ApprovalResult> {
	const [outOfTime, withdrawal] = [new AbortController(), new AbortController()];
	const deadline = new Deadline(withinMs, () => outOfTime.abort());
	const attachments = await files
		.read({limit: maxPayloadOf(nc), signal: outOfTime.signal, onLateInput: () => withdrawal.abort(lateInput)})
		.finally(() => deadline.stop());
	const piped = attachments.find(({filename}) => filename === 'stdin');
	if (piped) note(`Attached stdin (${describeSize(piped.content.length)})`);

	const {onNews, stop} = showProgress(deadline, trusted);
	const heedSignals = onInterrupt(() => withdrawal.abort('the caller was interrupted'));
	const {signal} = withdrawal;
	try {
		return await new Approval(nc, {
			text,
			attachments,
			policy,
			trusted,
			askingKey,
			withinMs: Math.max(1, deadline.leftMs),
			receipts: receipt,
			notifier,
			signal,
			tracker,
			trace,
			onNews,
			checkStillTrue() {
				if (signal.reason === lateInput) throw new Failure('invalid', lateInputRemedy);
			},
		}).ended;
	} finally {
		stop();
		heedSignals();
	}
}

async function askAndReport(options: ConfirmCommandOptions, notifier?: Notifier): Promise<number> {
	const {policy, trusted, receipt} = options;
	checkApproval({policy, trusted, receipts: receipt}, policyLabels);
	const files = new ConfirmAttachments(options.attach, options.readsStdin);
	const result = await withFleet(options, connection => ask(connection, files, options, notifier));
	const {saved, unsaved} = result;
	if (saved !== undefined && saved !== receipt) note(`Saved the receipt as ${saved}`);
	if (unsaved) note(unsaved);

	const {decision, need, undecided, evidence, rulings, request} = result;
	const decisions = decisionsAsData(evidence, rulings);
	if (options.isJson) printJson({decision, need, decisions, undecided, id: request.digest, receipt: saved});
	else print(`${summaryOf(result)}\n`);
	return exitCodes[decision];
}

export const runConfirm = (options: ConfirmCommandOptions): Promise<number> =>
	withNotifier(options.notify, notifier => askAndReport(options, notifier));
