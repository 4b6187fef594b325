import {mismatchOf, openReceipt, type Receipt} from '../identity/receipt.js';
import {ReplyDigest, sha256} from '../identity/reply-digest.js';
import type {SentRequest} from './request.js';

/** `not whole`: the agent signed for another reply to this request than the one that arrived. */
export type Proof = Receipt | 'not whole' | 'bad receipt';

/** A caller's own account of a reply, to hold against the agent's. */
export class ReplyProof {
	readonly digest = new ReplyDigest();
	/** The receipt chunk's data, once one has come. */
	offered?: {readonly envelope: unknown};
	/** For each question, every answer that the agent may have got. Null stands for none. */
	readonly #answers: Set<string | null>[] = [];

	constructor(
		private readonly request: SentRequest,
		private readonly subject: string,
	) {}

	/** Gives the means to note what becomes of this question's answers. */
	ask(prompt: string, earlierAnswer: string | null = null) {
		const answers = new Set<string | null>([earlierAnswer]);
		this.digest.ask(prompt);
		this.#answers.push(answers);
		return {
			/** Before it goes, since the receipt can arrive ahead of the server's word on it. */
			trying: (text: string): void => void answers.add(sha256(text)),
			sent: (): void => void answers.delete(null),
		};
	}

	/** Once the stream has ended, with this error code or none. */
	judge(error: number | null): Proof | undefined {
		if (!this.offered) return undefined;
		let receipt: Receipt;
		try {
			receipt = openReceipt(this.offered.envelope);
		} catch {
			return 'bad receipt';
		}

		const {claims} = receipt;
		const {digest: request, from = null, asksForDecision} = this.request;
		const {hashes} = this.digest;
		const questions = hashes.questions.map(({prompt}, index) => {
			const claimed = claims.questions[index]?.answer ?? null;
			return {prompt, answer: this.#answers[index]?.has(claimed) ? claimed : 'another'};
		});
		const field = mismatchOf(claims, {...hashes, questions, subject: this.subject, from, request, error});
		if (field === 'reply' || field === 'files') return 'not whole';
		return field || (claims.decision !== null && !asksForDecision) ? 'bad receipt' : receipt;
	}
}
