import {safeLine} from '../../core/text/safe.js';
import {type Evidence, noteOf} from '../../library/approvals/evidence.js';
import type {KeyList} from '../../library/approvals/key-list.js';

export const pastTense = {approve: 'approved', reject: 'rejected'};

export function decisionLine(evidence: Evidence, keys: KeyList): string {
	const {claims} = evidence.receipt;
	const {by, decision, at} = claims;
	const note = safeLine(noteOf(evidence), 1000);
	const signer = keys.describe(by, keys.signerOf(claims));
	return `${signer} ${decision ? pastTense[decision] : 'did not decide'} at ${at}${note && `: ${note}`}`;
}
