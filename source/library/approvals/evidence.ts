import {mismatchOf, type Receipt} from '../identity/receipt.js';
import {hashFile, sha256} from '../identity/reply-digest.js';
import type {Attachment} from '../protocol/envelope.js';

/** A receipt, with the texts that its hashes cover. */
export type Evidence = {
	readonly receipt: Receipt;
	readonly reply: string;
	readonly files: readonly Attachment[];
	readonly questions: readonly {readonly prompt: string; readonly answer: string | null}[];
};

/** Whether the texts are those that were signed. */
export function holds({receipt: {claims}, reply, files, questions}: Evidence): boolean {
	const hashed = questions.map(({prompt, answer}) => ({
		prompt: sha256(prompt),
		answer: answer === null ? null : sha256(answer),
	}));
	return !mismatchOf(claims, {...claims, reply: sha256(reply), files: files.map(hashFile), questions: hashed});
}

/** What follows the "yes" or "no" of a decision. */
export const noteOf = ({reply}: Evidence): string => reply.replace(/^(?:yes|no)(?:: |$)/, '');

/** The notes that came with the rejections among these decisions. */
export const rejectionNotesOf = (evidence: readonly Evidence[]): string[] =>
	evidence
		.filter(({receipt}) => receipt.claims.decision === 'reject')
		.map(noteOf)
		.filter(Boolean);

const maxParts = 1000;
const maxBytes = 8 * 1024 * 1024;

/**
 * The latest texts and files that arrived on a reply subject, by hash. Anyone who saw the request can write there too,
 * so their order means nothing: a receipt picks out its own.
 */
export class HeardContent {
	readonly #byHash = new Map<string, Uint8Array>();
	#bytes = 0;

	add(content: string | Uint8Array): void {
		const bytes = typeof content === 'string' ? Buffer.from(content) : content;
		const hash = sha256(bytes);
		if (!this.#byHash.delete(hash)) this.#bytes += bytes.length;
		this.#byHash.set(hash, bytes);
		for (const [oldest, {length}] of this.#byHash) {
			if (this.#bytes <= maxBytes && this.#byHash.size <= maxParts) break;
			this.#byHash.delete(oldest);
			this.#bytes -= length;
		}
	}

	/** Whatever was not heard is left empty, and the evidence then does not hold. */
	evidenceFor(receipt: Receipt): Evidence {
		const {claims} = receipt;
		const bytes = (hash: string): Uint8Array => this.#byHash.get(hash) ?? new Uint8Array();
		const text = (hash: string): string => Buffer.from(bytes(hash)).toString();
		return {
			receipt,
			reply: text(claims.reply),
			files: claims.files.map(({filename, sha256: hash}) => ({filename, content: bytes(hash)})),
			questions: claims.questions.map(({prompt}) => ({prompt: text(prompt), answer: null})),
		};
	}
}
