import {judge, standingAmong} from '../../library/approvals/judge.js';
import type {KeyList} from '../../library/approvals/key-list.js';
import {type ApprovalTerms, parseTerms} from '../../library/approvals/request.js';
import type {ResponseStream} from '../../library/host/response-stream.js';
import type {Receipt} from '../../library/identity/receipt.js';
import type {Envelope} from '../../library/protocol/envelope.js';
import {asksForDecision} from '../../library/protocol/extensions.js';

const maxReceipts = 200;

export type DeciderNames = {readonly approvedBy: readonly string[]; readonly rejectedBy: readonly string[]};

const keyOf = ({claims}: Receipt): string => `${claims.by} ${claims.decision}`;

/** Who must decide a request, and who has, by the receipts that its caller forwards. */
export class Deciders {
	readonly terms?: ApprovalTerms;
	onChange?: () => void;
	readonly #receipts = new Map<string, Receipt>();
	/** The judge checks signatures, which is too slow for every frame. */
	#judged?: DeciderNames & {readonly keys: KeyList};

	constructor(
		private readonly envelope: Envelope,
		private readonly stream: ResponseStream,
		onOurs: () => void,
	) {
		if (!asksForDecision(envelope)) return;
		this.terms = parseTerms(envelope.extras.terms);
		stream.onDecided(receipt => {
			if (this.#receipts.size >= maxReceipts) return;
			this.#receipts.set(keyOf(receipt), receipt);
			this.#judged = undefined;
			if (this.hasOurs) onOurs();
			this.onChange?.();
		});
	}

	/** Whether the caller has sent our own decision back, which shows that it arrived. */
	get hasOurs(): boolean {
		const {receipt} = this.stream;
		return receipt !== undefined && this.#receipts.has(keyOf(receipt));
	}

	names(keys: KeyList): DeciderNames {
		if (this.#judged?.keys === keys) return this.#judged;
		const {envelope, terms} = this;
		// The judge takes any rejection at its word, and anyone can make a key to sign one with.
		const receipts = [...this.#receipts.values()]
			.filter(({claims}) => standingAmong(terms?.from ?? [], claims, keys) === 'counts')
			.map(receipt => receipt.envelope);
		const request = {digest: this.stream.digest ?? '', envelope, terms};
		const {approvedBy, rejectedBy} = judge({request, receipts, keys});
		this.#judged = {approvedBy, rejectedBy, keys};
		return this.#judged;
	}
}
