import * as v from 'valibot';
import {openReceipt} from '../identity/receipt.js';
import {sha256} from '../identity/reply-digest.js';
import {decodeAttachment, encodeAttachments} from '../protocol/envelope.js';
import {asksForDecision} from '../protocol/extensions.js';
import {checkOptionNames, Failure, messageOf} from '../protocol/failure.js';
import {parseObject, toBytes, toText} from '../protocol/json.js';
import {type Evidence, holds} from './evidence.js';
import {type ApprovalOutcome, type ApprovalVerdict, type Case, judge} from './judge.js';
import {type ApprovalRequest, readRequest} from './request.js';

const entry = v.object({
	envelope: v.unknown(),
	reply: v.string(),
	files: v.optional(v.array(v.unknown()), []),
	questions: v.optional(v.array(v.object({prompt: v.string(), answer: v.nullable(v.string())})), []),
});
const schema = v.object({v: v.literal(1), request: v.string(), receipts: v.array(entry)});

export type ReceiptFile = {
	readonly request: ApprovalRequest;
	/** The receipts whose signatures and hashes are valid. */
	readonly evidence: readonly Evidence[];
	/** What is wrong with the file. Any fault means that it is not as it was signed. */
	readonly faults: readonly string[];
};

/** What a verifier demands of a receipt file. */
export type FileDemands = Pick<Case, 'policy' | 'keys' | 'notBefore' | 'countsRetired'> & {
	/** What must have been asked, exactly. */
	readonly text?: string;
	/** The contents of all the files that the request must have held, in any order. */
	readonly attachments?: readonly Uint8Array[];
};

/** `rulings` follows the order of the file's `evidence`. The decision is `invalid` if there are `faults`. */
export type FileVerdict = Omit<ApprovalVerdict, 'decision'> & {
	readonly decision: ApprovalOutcome | 'invalid';
	readonly faults: readonly string[];
};

/** The text of a receipt file, which holds all that checking it takes. */
export function writeReceiptFile({payload}: ApprovalRequest, evidence: readonly Evidence[]): string {
	const receipts = evidence.map(({receipt, reply, files, questions}) => ({
		envelope: receipt.envelope,
		reply,
		files: encodeAttachments(files) ?? [],
		questions,
	}));
	return `${JSON.stringify({v: 1, request: toText(payload), receipts}, undefined, 2)}\n`;
}

function check({envelope, reply, files, questions}: v.InferOutput<typeof entry>, digest: string): Evidence {
	const receipt = openReceipt(envelope);
	const attachments = files.map(decodeAttachment).map(file => file ?? {filename: '', content: new Uint8Array()});
	const evidence = {receipt, reply, files: attachments, questions};
	if (receipt.claims.request !== digest) throw new Failure('invalid', 'The receipt is for another request.');
	if (!holds(evidence)) throw new Failure('invalid', 'The reply beside it is not the one that was signed.');
	return evidence;
}

/** Checks every signature and hash, and says nothing of who signed. It throws if the text is no receipt file. */
export function readReceiptFile(text: string, name = 'This'): ReceiptFile {
	let file: v.InferOutput<typeof schema>;
	let request: ApprovalRequest;
	try {
		file = v.parse(schema, parseObject(text.trim()));
		request = readRequest(toBytes(file.request));
	} catch {
		throw new Failure('invalid', `${name} is not a receipt file of version 1. Use one that confirm --receipt wrote.`);
	}

	const faults = asksForDecision(request.envelope) ? [] : ['The request did not ask for a decision.'];
	const evidence = file.receipts.flatMap((each, index) => {
		try {
			return check(each, request.digest);
		} catch (error) {
			faults.push(`Receipt ${index + 1} does not hold. ${messageOf(error)}`);
			return [];
		}
	});
	return {request, evidence, faults};
}

const fingerprint = (contents: readonly Uint8Array[]): string => contents.map(sha256).sort().join();

export function judgeReceiptFile(file: ReceiptFile, demands: FileDemands): FileVerdict {
	checkOptionNames('judgeReceiptFile()', demands, [
		'policy',
		'keys',
		'notBefore',
		'countsRetired',
		'text',
		'attachments',
	]);
	const {text, attachments, ...rest} = demands;
	const {request, evidence} = file;
	const {prompt, attachments: held} = request.envelope;
	const faults = [...file.faults];
	if (text !== undefined && text !== prompt) faults.push('What was asked is not the given text.');
	if (attachments && fingerprint(attachments) !== fingerprint(held.map(({content}) => content)))
		faults.push('The request did not hold exactly the given files.');
	const verdict = judge({...rest, request, receipts: evidence.map(({receipt}) => receipt.envelope)});
	return {...verdict, decision: faults.length > 0 ? 'invalid' : verdict.decision, faults};
}
