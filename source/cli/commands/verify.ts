import {describeDecision, type Evidence} from '../../core/approvals/evidence.js';
import {Quorum} from '../../core/approvals/quorum.js';
import {checkReceiptFile} from '../../core/approvals/receipt-file.js';
import {safe, safeLine} from '../../core/text/safe.js';
import type {TrustedKeys} from '../../core/trust/trusted-keys.js';
import {readText, shown} from '../../library/connection/files.js';
import {hashFile} from '../../library/identity/reply-digest.js';
import {decisionLine} from '../script/decisions.js';
import {print, printJson} from '../script/output.js';

type VerifyOptions = {
	readonly file: string;
	readonly from: readonly string[];
	readonly need?: number;
	readonly trusted: TrustedKeys;
	readonly text?: string;
	readonly isJson: boolean;
};

export function runVerify({file, from, need, trusted, text, isJson}: VerifyOptions): number {
	const quorum = new Quorum(from, need, trusted.load());
	const {request, evidence, faults: found} = checkReceiptFile(readText(file, 'receipt file'), shown(file));
	const faults =
		text === undefined || text === request.prompt ? found : [...found, 'What was asked is not the --text.'];
	for (const {receipt} of evidence) quorum.count(receipt.claims);
	const decision = faults.length > 0 ? 'invalid' : quorum.result;
	const files = request.attachments.map(hashFile);
	const counts = ({receipt}: Evidence): boolean => quorum.signerOf(receipt.claims) !== undefined;
	if (isJson) {
		const decisions = evidence.map(each => ({
			...describeDecision(each, trusted.nameOf(each.receipt.claims.by)),
			counts: counts(each),
		}));
		printJson({decision, need: quorum.need, text: request.prompt, files, decisions, faults});
	} else {
		const lines = [
			// The margin keeps the file's words from passing for ours.
			`Asked:\n┃ ${safe(request.prompt).replaceAll('\n', '\n┃ ')}`,
			...files.map(({filename, sha256}) => `File: ${safeLine(filename)}, SHA-256 ${sha256}`),
			...evidence.map(
				each =>
					(counts(each) ? '' : `Does not count, by that key on ${safeLine(each.receipt.claims.subject)}: `) +
					decisionLine(each, trusted),
			),
			...faults,
			decision === 'invalid' ? 'invalid: it proves nothing' : quorum.summary,
		];
		print(`${lines.join('\n')}\n`);
	}

	return decision === 'approved' ? 0 : 1;
}
