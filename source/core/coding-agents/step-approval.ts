import type {Connection} from '../../library/connection/connect.js';
import {Approval, type ApprovalOptions, type ApprovalResult} from '../approvals/approval.js';
import {StaleStep} from './watched-files.js';

const lookMs = 500;

type Options = Omit<ApprovalOptions, 'checkStillTrue'> & {whyStale?(): string | undefined};

/**
 * Asks for the approval of an agent's step. If its files change meanwhile, the request is withdrawn with that reason, so
 * that nobody signs for what will not happen. This then throws a `StaleStep`, and saves no receipt.
 */
export async function approvalOfStep(nc: Connection, {whyStale, ...options}: Options): Promise<ApprovalResult> {
	let withdrawnFor: string | undefined;
	const {confirmation, ended} = new Approval(nc, {
		...options,
		checkStillTrue() {
			const stale = withdrawnFor ?? (confirmation.verdict.decision === 'approved' && whyStale?.());
			if (stale) throw new StaleStep(stale);
		},
	});
	// It takes two looks, since a file may be in the middle of being saved as it was.
	let seen: string | undefined;
	const timer = setInterval(() => {
		const stale = whyStale?.();
		if (stale && seen && !options.signal?.aborted) {
			withdrawnFor = stale;
			confirmation.withdraw(stale);
		}

		seen = stale;
	}, lookMs);
	return ended.finally(() => clearInterval(timer));
}
