import type {Receipt} from '../../library/identity/receipt.js';
import {Deadline} from '../../library/protocol/deadline.js';
import {messageOf} from '../../library/protocol/failure.js';
import type {Call} from '../calls/call.js';
import type {CallEvent, QueryOutcome, Verdict} from '../calls/events.js';
import type {Question} from '../calls/question.js';
import {safeLine} from '../text/safe.js';
import type {TrustedKeys} from '../trust/trusted-keys.js';
import {Job, type State, type ToolReport} from './job.js';
import {LongText} from './long-text.js';
import {ReturnedFiles} from './returned-files.js';

/** How long to wait for an agent to confirm a cancel. It may have to kill its program first. */
export const cancelPatienceMs = 7000;

const answerWarnings: Partial<Record<QueryOutcome, string>> = {
	'not delivered': 'An answer came too late.',
	unconfirmed: 'An answer may not have reached the agent.',
	expired: 'A question went unanswered.',
	unanswerable: 'The agent asked a question that cannot be answered.',
};

type Options = {
	readonly address: string;
	readonly label?: string;
	/** Whether the assistant waited for it, and so waits again after an answer. */
	readonly isBlocking: boolean;
	readonly timeLimitMs: number;
	readonly trusted: TrustedKeys;
};

/** A prompt to an agent. It keeps what a result needs of the call's log. */
export class PromptJob extends Job {
	/** The question in the latest result. An answer is for that one, and never for one that has taken its place. */
	shown?: Question;
	readonly #reply = new LongText(this.folder, 'reply.txt');
	readonly #files = new ReturnedFiles(this.folder);
	readonly #warnings = new Set<string>();
	readonly #limit: Deadline;
	#stoppedAs?: 'cancelled' | 'expired';
	#shownText?: LongText;
	#ending?: ToolReport;

	constructor(
		private readonly call: Call,
		readonly options: Options,
	) {
		super(call.log.id, {address: options.address, label: options.label});
		this.#limit = new Deadline(options.timeLimitMs, () => this.#stop('expired', 'out of time', cancelPatienceMs));
		call.log.read(event => this.#take(event));
	}

	override get questions(): Question[] {
		return this.#stoppedAs ? [] : this.call.questions.filter(({isWaiting}) => isWaiting);
	}

	cancel(reason: string, patienceMs: number): Promise<void> {
		return this.#stop('cancelled', reason, patienceMs);
	}

	protected get details(): ToolReport {
		const {entries, unlisted} = this.#files;
		const warnings = [...this.#warnings, ...(unlisted > 0 ? [`${unlisted} more files came, and were not kept.`] : [])];
		const [question] = this.questions;
		if (question !== this.shown) {
			this.shown = question;
			this.#shownText = question && new LongText(this.folder, 'question.txt').add(question.query.prompt).end();
		}

		return {
			question: this.#shownText,
			...this.#ending,
			...(entries.length > 0 && {attachments: entries}),
			...(warnings.length > 0 && {warnings}),
		};
	}

	async #stop(state: 'cancelled' | 'expired', reason: string, patienceMs: number): Promise<void> {
		if (this.endedAt) return;
		this.#stoppedAs ??= state;
		await this.call.cancel(reason, patienceMs);
	}

	#take(event: CallEvent): void {
		if (event.type === 'text') this.#reply.add(event.text);
		else if (event.type === 'file') this.#files.add(event.file);
		else if (event.type === 'warning' || event.type === 'gap') this.#warn(event.text);
		else if (event.type === 'end') this.#finish(event);
		else if (event.type === 'answer') this.#warn(answerWarnings[event.outcome]);
		if (['query', 'answer', 'change'].includes(event.type)) this.onChange();
	}

	#warn(text: string | undefined): void {
		if (text) this.#warnings.add(text);
	}

	#signerOf({claims}: Receipt): string | undefined {
		try {
			return this.options.trusted.load().signerOf(claims);
		} catch (error) {
			this.#warn(messageOf(error));
			return undefined;
		}
	}

	#finish({outcome, text}: Verdict): void {
		const {receipt, failure} = this.call;
		const {timeLimitMs} = this.options;
		this.#limit.stop();
		const reply = this.#reply.end();
		const isStopped = outcome === 'cancelled' || outcome === 'stopped listening';
		const state: State = outcome === 'complete' ? 'completed' : isStopped ? (this.#stoppedAs ?? 'cancelled') : 'failed';
		if (outcome === 'stopped listening') this.#warn(text);
		this.#ending = {
			...(state === 'completed' ? {reply} : {partial_reply: reply.length > 0 ? reply : undefined}),
			...(state === 'failed' && {error: safeLine(failure?.message ?? text, 4000)}),
			...(state === 'expired' && {error: `The call reached its time limit of ${timeLimitMs / 1000} s.`}),
			signed_by: receipt && {name: this.#signerOf(receipt) ?? null, key: receipt.claims.by},
		};
		this.end(state);
	}
}
