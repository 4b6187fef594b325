import {type Notification, Notifier} from '../../../core/approvals/notifier.js';
import type {ConfirmResult} from '../../../library/approvals/confirm.js';
import type {ApprovalNews} from '../../../library/approvals/confirm-options.js';
import {shortId} from '../../../library/approvals/request.js';
import {interruptedBy, onInterrupt} from '../../script/interrupts.js';
import {note, showStatus} from '../../script/output.js';

/** The longest that the command of `--notify` can hold up our exit. */
const patienceMs = {usual: 15_000, interrupted: 2000};

/** Tells the command of `--notify` when people are asked, at half time, and at the end. */
export class ConfirmNotifications {
	readonly #notifier: Notifier;
	#state?: Omit<Notification, 'event'>;
	#reminder?: NodeJS.Timeout;

	constructor(command: string) {
		this.#notifier = new Notifier(command, problem => {
			showStatus('');
			note(problem);
		});
	}

	onNews(news: ApprovalNews, from: string | null, leftMs: number): void {
		if (!('verdict' in news)) return;
		const waitingFor = news.verdict.undecided;
		if (this.#state) this.#state = {...this.#state, waitingFor};
		else if (news.type === 'waiting') {
			const {digest, envelope} = news.request;
			this.#state = {id: shortId(digest), text: envelope.prompt, from, waitingFor, result: null};
			this.#send('asked');
			this.#reminder = setTimeout(() => this.#send('reminder'), leftMs / 2);
		}
	}

	/** With no `decision`, the command failed. If nobody was asked, nothing is sent. */
	async end(decision?: ConfirmResult['decision']): Promise<void> {
		clearTimeout(this.#reminder);
		const isDecided = decision === 'approved' || decision === 'rejected';
		this.#send('ended', {result: decision ?? 'failed', ...(isDecided && {waitingFor: []})});
		const heedSignals = onInterrupt(() => void this.#notifier.close(0));
		await this.#notifier.close(interruptedBy() ? patienceMs.interrupted : patienceMs.usual);
		heedSignals();
	}

	#send(event: Notification['event'], changes?: Partial<Notification>): void {
		if (this.#state) this.#notifier.send({event, ...this.#state, ...changes});
	}
}
