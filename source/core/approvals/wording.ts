import {type Evidence, noteOf} from '../../library/approvals/evidence.js';
import type {Ruling, Shortfall, Standing} from '../../library/approvals/judge.js';
import type {KeyList} from '../../library/approvals/key-list.js';
import type {FileVerdict, ReceiptFile} from '../../library/approvals/receipt-file.js';
import {hashFile} from '../../library/identity/reply-digest.js';
import {parseObject} from '../../library/protocol/json.js';

/** Each completes "It does not count, because". */
export const whyNotCounted: Record<Exclude<Standing, 'counts'> | Shortfall['type'], string> = {
	invalid: 'its signature is bad',
	'other request': 'it was signed for another request',
	'no decision': 'it is no decision',
	'too old': 'it is older than --max-age',
	'untrusted key': 'that key is not trusted here, or has since been removed',
	'retired key': 'that key has been retired',
	'not named': 'that key is not trusted for anyone who was named',
	'wrong address': 'that key signed for an address at which it is not trusted',
	'too few': 'one signature is too few',
	'four eyes': 'somebody other than the asker must answer',
};

/** The key that signed the request, as those who decided saw it. */
export const askerOf = ({evidence}: ReceiptFile): string | null =>
	evidence.map(({receipt}) => receipt.claims.from).find(key => key !== null) ?? null;

/** A receipt file and its verdict as programs read them, in JSON. */
export function fileAsData(file: ReceiptFile, {decision, need, rulings, faults}: FileVerdict, keys: KeyList) {
	const {envelope, terms = null} = file.request;
	const key = askerOf(file);
	return {
		decision,
		need,
		text: envelope.prompt,
		files: envelope.attachments.map(hashFile),
		asker: key && {name: keys.withRetired.nameOf(key) ?? null, key},
		terms,
		decisions: decisionsAsData(file.evidence, rulings),
		faults,
	};
}

/** The decisions as programs read them, in JSON. `rulings` has one for each piece of `evidence`. */
export const decisionsAsData = (evidence: readonly Evidence[], rulings: readonly Ruling[]) =>
	evidence.map((each, index) => {
		const {by, decision, at} = each.receipt.claims;
		const {name = null, standing, retired} = rulings[index] ?? {};
		return {name, key: by, decision, at, note: noteOf(each), counts: standing === 'counts', standing, retired};
	});

/** Who signed a reply whose receipt has been checked already. It has a `name` only if it may be called verified. */
export function signerOfReply(
	{by, envelope}: {readonly by: string; readonly envelope: {readonly payload: string}},
	keys: KeyList,
): {readonly name?: string; readonly text: string} {
	const subject = String(parseObject(Buffer.from(envelope.payload, 'base64'))?.subject);
	const name = keys.signerOf({by, subject});
	if (name !== undefined) return {name, text: keys.describe(by, name)};
	const where = keys.nameOf(by) === undefined ? '' : ' for this address';
	return {text: `signed by ${keys.describe(by)}, which you have not trusted${where}`};
}
