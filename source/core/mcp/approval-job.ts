import type {Confirmation} from '../../library/approvals/confirm.js';
import {messageOf} from '../../library/protocol/failure.js';
import {Approval, type ApprovalOptions} from '../approvals/approval.js';
import {decisionsAsData} from '../approvals/wording.js';
import type {BusConnection} from '../bus/bus.js';
import {safeLine} from '../text/safe.js';
import {Job, type ToolReport} from './job.js';

/** A request for people's signed approval. */
export class ApprovalJob extends Job {
	readonly #confirmation: Confirmation;
	readonly #ended: Promise<void>;
	#isCancelled = false;
	#error?: string;

	static start({nc, tracker}: BusConnection, options: ApprovalOptions): ApprovalJob {
		const notes = new Map<string, string>();
		const approval = new Approval(nc, {
			...options,
			tracker,
			onNews(news) {
				if ('address' in news) notes.set(news.address, news.type === 'asked' ? 'asked' : news.text);
			},
		});
		return new ApprovalJob(approval, notes);
	}

	/** `notes` has the latest news of each address that was asked. */
	private constructor(
		{confirmation, ended}: Approval,
		private readonly notes: ReadonlyMap<string, string>,
	) {
		super(confirmation.callId, {from: confirmation.ballot.verdict.undecided});
		this.#confirmation = confirmation;
		this.#ended = ended.then(
			({decision}) => this.end(decision === 'undecided' ? (this.#isCancelled ? 'cancelled' : 'expired') : 'completed'),
			error => {
				this.#error = messageOf(error);
				this.end('failed');
			},
		);
	}

	cancel(reason: string): Promise<void> {
		this.#isCancelled = true;
		this.#confirmation.withdraw(reason);
		return this.#ended;
	}

	protected get details(): ToolReport {
		const {verdict} = this.#confirmation;
		const {evidence} = this.#confirmation.ballot;
		// Until the request has ended well, a late rejection or a broken key list can still take an approval away.
		const decision = this.state === 'completed' ? verdict.decision : 'undecided';
		const progress = [...this.notes].slice(0, 50).map(([address, text]) => safeLine(`${address}: ${text}`, 600));
		return {
			decision,
			need: verdict.need,
			decisions: decisionsAsData(evidence, verdict.rulings).map(each => ({...each, note: safeLine(each.note, 4000)})),
			undecided: verdict.undecided,
			progress: decision === 'undecided' ? progress : undefined,
			error: this.state === 'expired' ? 'It was not decided in time, so it is not approved.' : this.#error,
		};
	}
}
