import {checkReceiptPlace, saveReceipt} from '../../core/approvals/receipt-files.js';
import {decisionsAsData} from '../../core/approvals/wording.js';
import type {BusConnection} from '../../core/bus/bus.js';
import {safeLine} from '../../core/text/safe.js';
import {stopwatch} from '../../core/text/time.js';
import {dotted} from '../../core/text/words.js';
import type {TrustedKeys} from '../../core/trust/trusted-keys.js';
import {type ConfirmResult, confirm} from '../../library/approvals/confirm.js';
import type {ApprovalNews} from '../../library/approvals/confirm-options.js';
import {type ApprovalVerdict, progressOf, summaryOf} from '../../library/approvals/judge.js';
import {checkPolicy, type Policy} from '../../library/approvals/policy.js';
import {maxPayloadOf} from '../../library/connection/delivery.js';
import {ownKeysOf} from '../../library/connection/own-keys.js';
import {Failure} from '../../library/protocol/failure.js';
import {describeSize} from '../../library/protocol/sizes.js';
import type {Trace} from '../../library/trace/thread.js';
import {policyLabels} from '../arguments/trust-flags.js';
import type {ScriptOptions} from '../script/connection.js';
import {decisionLine} from '../script/decisions.js';
import {withFleet} from '../script/fleet.js';
import {onInterrupt} from '../script/interrupts.js';
import {note, print, printJson, showStatus} from '../script/output.js';
import {ConfirmAttachments} from './confirm/attachments.js';
import {ConfirmNotifications} from './confirm/notifications.js';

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

/** Tells on stderr how the request stands, until `stop`. */
function showProgress(deadline: number, trusted: TrustedKeys) {
	const isLog = !process.stderr.isTTY;
	let verdict: ApprovalVerdict | undefined;
	let seconds = 0;
	const show = ({isWorthLogging}: {isWorthLogging: boolean}): void => {
		if (verdict?.decision !== 'undecided') return;
		const left = `${stopwatch(deadline - performance.now() + 999)} left`;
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
	{text, policy, trusted, askingKey, withinMs, trace}: ConfirmCommandOptions,
	notifications?: ConfirmNotifications,
): Promise<ConfirmResult> {
	const deadline = performance.now() + withinMs;
	const withdrawal = new AbortController();
	const {signal} = withdrawal;
	const attachments = await files.read({
		limit: maxPayloadOf(nc),
		signal: AbortSignal.timeout(Math.ceil(withinMs)),
		onLateInput: () => withdrawal.abort(lateInput),
	});
	const piped = attachments.find(({filename}) => filename === 'stdin');
	if (piped) note(`Attached stdin (${describeSize(piped.content.length)})`);

	const {onNews, stop} = showProgress(deadline, trusted);
	const heedSignals = onInterrupt(() => withdrawal.abort('the caller was interrupted'));
	const within = Math.max(1, deadline - performance.now());
	const keys = () => trusted.load();
	const asker = trusted.nameOrKey(ownKeysOf(nc, askingKey)[0]);
	const result = await confirm(nc, {
		text,
		attachments,
		policy,
		keys,
		askingKey,
		within,
		signal,
		tracker,
		trace,
		onNews(news) {
			onNews(news);
			notifications?.onNews(news, asker, within);
		},
	}).finally(() => {
		stop();
		heedSignals();
	});
	if (signal.reason !== lateInput || result.decision === 'rejected') return result;
	throw new Failure(
		'invalid',
		'Input came on stdin after people were asked, so the request was withdrawn. To wait for it, add: --attach -',
	);
}

async function askAndReport(options: ConfirmCommandOptions, notifications?: ConfirmNotifications) {
	const {policy, trusted, receipt} = options;
	if (receipt !== undefined) checkReceiptPlace(receipt);
	checkPolicy(policy, trusted.load(), policyLabels);
	const files = new ConfirmAttachments(options.attach, options.readsStdin);
	const result = await withFleet(options, connection => ask(connection, files, options, notifications));
	const saved = receipt === undefined ? undefined : saveReceipt(receipt, result);
	if (saved !== undefined && saved !== receipt) note(`Saved the receipt as ${saved}`);

	const {decision, need, undecided, evidence, rulings, request} = result;
	const decisions = decisionsAsData(evidence, rulings);
	if (options.isJson) printJson({decision, need, decisions, undecided, id: request.digest, receipt: saved});
	else print(`${summaryOf(result)}\n`);
	return decision;
}

export async function runConfirm(options: ConfirmCommandOptions): Promise<number> {
	const notifications = options.notify === undefined ? undefined : new ConfirmNotifications(options.notify);
	let decision: ConfirmResult['decision'] | undefined;
	try {
		decision = await askAndReport(options, notifications);
		return exitCodes[decision];
	} finally {
		await notifications?.end(decision);
	}
}
