import {messageOf} from '../../library/protocol/failure.js';
import {Confirmation} from '../approvals/confirmation.js';
import {describeDecision} from '../approvals/evidence.js';
import type {Quorum} from '../approvals/quorum.js';
import type {BusConnection} from '../bus/bus.js';
import {safeLine} from '../text/safe.js';
import type {TrustedKeys} from '../trust/trusted-keys.js';
import {Job, type ToolReport} from './job.js';

type Options = {
	readonly text: string;
	readonly quorum: Quorum;
	readonly withinMs: number;
	readonly trusted: TrustedKeys;
};

/** A request for people's signed approval. */
export class ApprovalJob extends Job {
	readonly #ended: Promise<void>;
	#isCancelled = false;
	#error?: string;

	static start(connection: BusConnection, options: Options): ApprovalJob {
		const notes = new Map<string, string>();
		const confirmation = new Confirmation(connection, {
			...options,
			files: [],
			onNews(news) {
				if (news.type !== 'decided') notes.set(news.address, news.type === 'asked' ? 'asked' : news.text);
			},
		});
		return new ApprovalJob(confirmation, options.trusted, notes);
	}

	/** `notes` has the latest news of each address that was asked. */
	private constructor(
		private readonly confirmation: Confirmation,
		private readonly trusted: TrustedKeys,
		private readonly notes: ReadonlyMap<string, string>,
	) {
		super(confirmation.question.callId, {from: confirmation.quorum.approvers.map(({name}) => name)});
		this.#ended = confirmation.ended.then(
			decision => this.end(decision === 'undecided' ? (this.#isCancelled ? 'cancelled' : 'expired') : 'completed'),
			error => {
				this.#error = messageOf(error);
				this.end('failed');
			},
		);
	}

	cancel(reason: string): Promise<void> {
		this.#isCancelled = true;
		this.confirmation.withdraw(reason);
		return this.#ended;
	}

	protected get details(): ToolReport {
		const {quorum, evidence} = this.confirmation;
		const decisions = evidence.map(each => describeDecision(each, this.trusted.nameOf(each.receipt.claims.by)));
		const progress = [...this.notes].slice(0, 50).map(([address, text]) => safeLine(`${address}: ${text}`, 600));
		return {
			decision: quorum.result,
			need: quorum.need,
			decisions: decisions.map(each => ({...each, note: safeLine(each.note, 4000)})),
			undecided: quorum.who(undefined),
			progress: quorum.result === 'undecided' ? progress : undefined,
			error: this.state === 'expired' ? 'It was not decided in time, so it is not approved.' : this.#error,
		};
	}
}
