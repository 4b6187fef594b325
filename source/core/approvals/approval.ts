// The one way in which the product asks for an approval. `confirm`, `hook`, `serve --approvers` and `mcp` only word it.
import {Confirmation, type ConfirmResult} from '../../library/approvals/confirm.js';
import type {ApprovalNews, ConfirmOptions} from '../../library/approvals/confirm-options.js';
import {rejectionNotesOf} from '../../library/approvals/evidence.js';
import {summaryOf} from '../../library/approvals/judge.js';
import {checkPolicy} from '../../library/approvals/policy.js';
import {shortId} from '../../library/approvals/request.js';
import type {Connection} from '../../library/connection/connect.js';
import {ownKeysOf} from '../../library/connection/own-keys.js';
import {messageOf} from '../../library/protocol/failure.js';
import type {TrustedKeys} from '../trust/trusted-keys.js';
import {Notifications} from './notifications.js';
import type {Notifier} from './notifier.js';
import {checkReceiptPlace, saveReceipt} from './receipt-files.js';

export type ApprovalOptions = Omit<ConfirmOptions, 'keys' | 'within'> & {
	/** It is read again at each decision. */
	readonly trusted: TrustedKeys;
	readonly withinMs: number;
	/** The file or folder in which the decisions are saved. */
	readonly receipts?: string;
	readonly notifier?: Notifier;
	/** Throws if the request no longer says what would happen. Unless it was rejected, it then fails and is not saved. */
	checkStillTrue?(): void;
};

/** `saved` is the path of the receipt file, and `unsaved` says why a rejection has none. */
export type ApprovalResult = ConfirmResult & {readonly saved?: string; readonly unsaved?: string};

/** Throws, before anything is connected or read, if people would be asked in vain. */
export function checkApproval(
	{policy, trusted, receipts}: Pick<ApprovalOptions, 'policy' | 'trusted' | 'receipts'>,
	labels?: Parameters<typeof checkPolicy>[2],
): void {
	if (receipts !== undefined) checkReceiptPlace(receipts);
	checkPolicy(policy, trusted.load(), labels);
}

/** Such as "rejected by bob: not on a Friday". */
export function summaryWithNotes(result: ConfirmResult, between = '; '): string {
	const notes = rejectionNotesOf(result.evidence).join(between);
	return summaryOf(result) + (notes && `: ${notes}`);
}

/** A request for approval, with its notifications and its receipt file. */
export class Approval {
	readonly confirmation: Confirmation;
	/** Go ahead only if this resolves with `approved`. */
	readonly ended: Promise<ApprovalResult>;
	#notifications?: Notifications;

	constructor(
		private readonly nc: Connection,
		private readonly options: ApprovalOptions,
	) {
		const {trusted, withinMs, receipts, notifier, checkStillTrue, onNews, ...request} = options;
		this.confirmation = new Confirmation(nc, {
			...request,
			keys: () => trusted.load(),
			within: withinMs,
			onNews: news => {
				onNews?.(news);
				this.#notify(news);
			},
		});
		this.ended = this.#run();
	}

	async #run(): Promise<ApprovalResult> {
		let result: ApprovalResult | undefined;
		try {
			result = this.#record(await this.confirmation.ended);
			return result;
		} finally {
			const isSettled = result !== undefined && result.decision !== 'undecided';
			this.#notifications?.end(result?.decision ?? 'failed', {isSettled});
		}
	}

	#notify(news: ApprovalNews): void {
		const {notifier, trusted, askingKey, text, withinMs} = this.options;
		if (!notifier || !('verdict' in news)) return;
		const waitingFor = news.verdict.undecided;
		if (this.#notifications) this.#notifications.waitingFor = waitingFor;
		else if (news.type === 'waiting') {
			const from = trusted.nameOrKey(ownKeysOf(this.nc, askingKey)[0]);
			const about = {id: shortId(news.request.digest), text, from, waitingFor};
			this.#notifications = new Notifications(notifier, about, withinMs);
		}
	}

	/** A rejection stands without its file. An approval that cannot be recorded does not. */
	#record(result: ConfirmResult): ApprovalResult {
		const {receipts, checkStillTrue} = this.options;
		const isRejected = result.decision === 'rejected';
		if (!isRejected) checkStillTrue?.();
		try {
			return {...result, saved: receipts === undefined ? undefined : saveReceipt(receipts, result)};
		} catch (error) {
			if (!isRejected) throw error;
			return {...result, unsaved: messageOf(error)};
		}
	}
}
