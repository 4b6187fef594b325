import {mismatchOf, type Receipt} from '../../library/identity/receipt.js';
import {hashFile, sha256} from '../../library/identity/reply-digest.js';
import {type Attachment, encodeAttachments} from '../../library/protocol/envelope.js';
import {toText} from '../../library/protocol/json.js';

/** A receipt, with the texts that its hashes cover. */
export type Evidence = {
	readonly receipt: Receipt;
	readonly reply: string;
	readonly files: readonly Attachment[];
	readonly questions: readonly {readonly prompt: string; readonly answer: string | null}[];
};

/** Whether the texts are those that were signed, for this request. */
export function holds({receipt: {claims}, reply, files, questions}: Evidence, request: string): boolean {
	const hashed = questions.map(({prompt, answer}) => ({
		prompt: sha256(prompt),
		answer: answer === null ? null : sha256(answer),
	}));
	return !mismatchOf(claims, {...claims, request, reply: sha256(reply), files: files.map(hashFile), questions: hashed});
}

/** What follows the "yes" or "no" of a decision. */
export const noteOf = ({reply}: Evidence): string => reply.replace(/^(?:yes|no)(?:: |$)/, '');

const maxPieces = 1000;
const maxBytes = 8 * 1024 * 1024;

/**
 * The latest pieces that arrived on a reply subject, by hash. Anyone who saw the request can write there too, so their
 * order means nothing: a receipt picks out its own.
 */
export class Pieces {
	readonly #byHash = new Map<string, Uint8Array>();
	#bytes = 0;

	add(piece: string | Uint8Array): void {
		const bytes = typeof piece === 'string' ? Buffer.from(piece) : piece;
		const hash = sha256(bytes);
		if (!this.#byHash.delete(hash)) this.#bytes += bytes.length;
		this.#byHash.set(hash, bytes);
		for (const [oldest, {length}] of this.#byHash) {
			if (this.#bytes <= maxBytes && this.#byHash.size <= maxPieces) break;
			this.#byHash.delete(oldest);
			this.#bytes -= length;
		}
	}

	/** Nothing if a piece is missing. */
	evidenceFor(receipt: Receipt): Evidence | undefined {
		const {claims} = receipt;
		const bytes = (hash: string): Uint8Array => this.#byHash.get(hash) ?? new Uint8Array();
		const text = (hash: string): string => Buffer.from(bytes(hash)).toString();
		const evidence = {
			receipt,
			reply: text(claims.reply),
			files: claims.files.map(({filename, sha256: hash}) => ({filename, content: bytes(hash)})),
			questions: claims.questions.map(({prompt}) => ({prompt: text(prompt), answer: null})),
		};
		return holds(evidence, claims.request) ? evidence : undefined;
	}
}

/** The text of a receipt file, which holds all that checking it takes. */
export function toReceiptFile(payload: Uint8Array, evidence: readonly Evidence[]): string {
	const receipts = evidence.map(({receipt, reply, files, questions}) => ({
		envelope: receipt.envelope,
		reply,
		files: encodeAttachments(files) ?? [],
		questions,
	}));
	return `${JSON.stringify({v: 1, request: toText(payload), receipts}, undefined, 2)}\n`;
}

/** A decision for a program to read. `name` is the signer's trusted name. */
export function describeDecision(evidence: Evidence, name: string | undefined) {
	const {by, decision, at} = evidence.receipt.claims;
	return {name: name ?? null, key: by, decision, at, note: noteOf(evidence)};
}
