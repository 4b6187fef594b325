import {type Evidence, noteOf} from '../../core/approvals/evidence.js';
import {safeLine} from '../../core/text/safe.js';
import type {TrustedKeys} from '../../core/trust/trusted-keys.js';

export const pastTense = {approve: 'approved', reject: 'rejected'};

export function decisionLine(evidence: Evidence, trusted: TrustedKeys): string {
	const {by, decision, at} = evidence.receipt.claims;
	const note = safeLine(noteOf(evidence), 1000);
	return `${trusted.describe(by)} ${decision ? pastTense[decision] : 'did not decide'} at ${at}${note && `: ${note}`}`;
}
