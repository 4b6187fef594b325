import * as v from 'valibot';
import {openReceipt} from '../../library/identity/receipt.js';
import {sha256} from '../../library/identity/reply-digest.js';
import {decodeAttachment, decodeEnvelope, type Envelope} from '../../library/protocol/envelope.js';
import {asksForDecision} from '../../library/protocol/extensions.js';
import {Failure, messageOf} from '../../library/protocol/failure.js';
import {parseObject, toBytes} from '../../library/protocol/json.js';
import {type Evidence, holds} from './evidence.js';

const entry = v.object({
	envelope: v.unknown(),
	reply: v.string(),
	files: v.optional(v.array(v.unknown()), []),
	questions: v.optional(v.array(v.object({prompt: v.string(), answer: v.nullable(v.string())})), []),
});
const schema = v.object({v: v.literal(1), request: v.string(), receipts: v.array(entry)});

export type CheckedFile = {
	readonly request: Envelope;
	readonly evidence: readonly Evidence[];
	/** Any one of these means that the file is not as it was signed. */
	readonly faults: readonly string[];
};

function check({envelope, reply, files, questions}: v.InferOutput<typeof entry>, digest: string): Evidence {
	const receipt = openReceipt(envelope);
	const attachments = files.map(decodeAttachment).map(file => file ?? {filename: '', content: new Uint8Array()});
	const evidence = {receipt, reply, files: attachments, questions};
	if (receipt.claims.request !== digest) throw new Failure('invalid', 'The receipt is for another request.');
	if (!holds(evidence, digest)) throw new Failure('invalid', 'The reply beside it is not the one that was signed.');
	return evidence;
}

/** Checks every signature and hash. Who the signers are is for the caller to judge. */
export function checkReceiptFile(text: string, name: string): CheckedFile {
	const parsed = v.safeParse(schema, parseObject(text));
	const unusable = new Failure(
		'invalid',
		`${name} is not a receipt file of version 1. Use one that confirm --receipt wrote.`,
	);
	if (!parsed.success) throw unusable;
	const payload = toBytes(parsed.output.request);
	let request: Envelope;
	try {
		request = decodeEnvelope(payload);
	} catch {
		throw unusable;
	}

	const faults = asksForDecision(request) ? [] : ['The request did not ask for a decision.'];
	const digest = sha256(payload);
	const evidence = parsed.output.receipts.flatMap((each, index) => {
		try {
			return check(each, digest);
		} catch (error) {
			faults.push(`Receipt ${index + 1} does not hold. ${messageOf(error)}`);
			return [];
		}
	});
	return {request, evidence, faults};
}
