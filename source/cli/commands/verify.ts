import {loadReceiptFile, maxReceiptFileBytes} from '../../core/approvals/receipt-files.js';
import {askerOf, fileAsData, whyNotCounted} from '../../core/approvals/wording.js';
import {safe, safeLine} from '../../core/text/safe.js';
import {dotted} from '../../core/text/words.js';
import type {TrustedKeys} from '../../core/trust/trusted-keys.js';
import {summaryOf} from '../../library/approvals/judge.js';
import type {KeyList} from '../../library/approvals/key-list.js';
import {checkPolicy, type Policy} from '../../library/approvals/policy.js';
import {type FileVerdict, judgeReceiptFile, type ReceiptFile} from '../../library/approvals/receipt-file.js';
import {type ApprovalTerms, describeDemand} from '../../library/approvals/request.js';
import {readWhole, shown} from '../../library/connection/files.js';
import {hashFile} from '../../library/identity/reply-digest.js';
import {messageOf} from '../../library/protocol/failure.js';
import {policyLabels} from '../arguments/trust-flags.js';
import {decisionLine} from '../script/decisions.js';
import {note, print, printJson} from '../script/output.js';
import {readStdin} from '../script/stdin.js';

type VerifyOptions = {
	readonly file: string;
	readonly policy: Policy;
	readonly trusted: TrustedKeys;
	readonly text?: string;
	readonly attach?: readonly string[];
	readonly maxAgeMs?: number;
	readonly isJson: boolean;
};

const describeTerms = (terms: ApprovalTerms): string =>
	safeLine(dotted(describeDemand(terms), terms.for && `for ${terms.for}`, terms.until && `until ${terms.until}`), 4000);

/** The terms name people as the asker's key list did, and the verifier's may lack them. */
function whoIsMissing({undecided, from}: FileVerdict, keys: KeyList): string[] {
	const keyless = from.filter(who => keys.keysOf(who).length === 0).join(', ');
	return [
		undecided.length > 0 && `No approval counts from: ${undecided.join(', ')}`,
		keyless && `No key is trusted for ${keyless} in ${keys.origin}. To use another list, give --trusted-keys.`,
	].flatMap(line => (line ? safeLine(line, 4000) : []));
}

function toLines(file: ReceiptFile, verdict: FileVerdict, keys: KeyList): string[] {
	const {envelope, terms} = file.request;
	const {decision, rulings, faults} = verdict;
	const asker = askerOf(file);
	const decisions = file.evidence.flatMap((each, index) => {
		const standing = rulings[index]?.standing ?? 'invalid';
		const line = decisionLine(each, keys);
		if (standing === 'counts') return line;
		return [line, `  Does not count, on ${safeLine(each.receipt.claims.subject)}: ${whyNotCounted[standing]}.`];
	});
	return [
		// The margin keeps the file's words from passing for ours.
		`Asked:\n┃ ${safe(envelope.prompt).replaceAll('\n', '\n┃ ')}`,
		...envelope.attachments.map(hashFile).map(({filename, sha256}) => `File: ${safeLine(filename)}, SHA-256 ${sha256}`),
		`Asked by: ${asker ? keys.describe(asker) : 'an unverified sender'}`,
		`Terms: ${terms ? describeTerms(terms) : 'none were stated'}`,
		...decisions,
		...faults,
		...(decision === 'undecided' ? whoIsMissing(verdict, keys) : []),
		decision === 'invalid' ? 'invalid: it proves nothing' : safeLine(summaryOf({...verdict, decision}), 4000),
	];
}

const readAttachment = async (path: string): Promise<Uint8Array> =>
	path === '-' ? readStdin(maxReceiptFileBytes) : readWhole(path, 'attachment', maxReceiptFileBytes);

export async function runVerify(options: VerifyOptions): Promise<number> {
	const {policy, text, attach, maxAgeMs} = options;
	const keys = options.trusted.load();
	const file = loadReceiptFile(options.file, shown(options.file));
	const attachments = attach && (await Promise.all(attach.map(readAttachment)));
	const notBefore = maxAgeMs === undefined ? undefined : new Date(Date.now() - maxAgeMs);
	const verdict = judgeReceiptFile(file, {policy, keys, text, attachments, notBefore});
	try {
		checkPolicy(policy, keys, policyLabels);
	} catch (error) {
		// A name that the list lacks may be that of a signer who has been removed, which the report then shows.
		const hasUntrustedSigner = file.evidence.some(({receipt}) => keys.nameOf(receipt.claims.by) === undefined);
		if (verdict.decision === 'approved' || policy.from.length === 0 || !hasUntrustedSigner) throw error;
		note(messageOf(error));
	}

	if (options.isJson) printJson(fileAsData(file, verdict, keys));
	else print(`${toLines(file, verdict, keys).join('\n')}\n`);
	return verdict.decision === 'approved' ? 0 : 1;
}
