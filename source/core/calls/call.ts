import type {PromptEvent} from '../../library/caller/prompt-stream.js';
import type {Query} from '../../library/caller/query.js';
import type {Receipt} from '../../library/identity/receipt.js';
import type {Update} from '../../library/protocol/controls.js';
import {AgentError, Failure} from '../../library/protocol/failure.js';
import type {Verdict} from './events.js';
import {CallLog} from './log.js';
import {Question, type QuestionState} from './question.js';
import type {CallSource} from './source.js';

/** What a call that is still open is doing. */
export type Progress =
	'prompted' | 'queued' | 'no output yet' | 'working' | 'streaming' | 'waiting' | 'cancelling' | 'catching up';

const unanswered: Partial<Record<QuestionState, string>> = {
	expired: 'The reply ended first, so a question expired unanswered.',
	'not delivered': 'The agent had stopped waiting for an answer.',
	unanswerable: 'The agent gave no subject that is safe to answer its question on.',
};

/** One prompt of ours, from its sending to its outcome. Every face of the product presents this and nothing else. */
export class Call {
	readonly log: CallLog;
	/** Resolves when the log has ended. */
	readonly ended: Promise<void>;
	readonly isKept: boolean;
	/** A kept reply is being read from its stream, and what arrives may be old. */
	isBehind = false;
	/** Why the reply is not complete, once that is so. */
	failure?: Failure;
	/** Set at the end, if a key signed exactly this request and reply. */
	receipt?: Receipt;
	/** A cancel has been asked for, and the agent has not confirmed it. */
	isCancelling = false;
	/** Whether a message of the reply could not be read. */
	hasSkipped = false;
	/** In the order asked. One whose answer was sent leaves when the next is asked. */
	questions: Question[] = [];
	readonly #reply: CallSource['reply'];
	#progress: Progress = 'prompted';

	constructor({id, text, files, reply, isKept = false, warning}: CallSource) {
		this.log = new CallLog(id);
		this.log.add({type: 'prompt', text, files});
		if (warning) this.log.add({type: 'warning', text: warning});
		this.isKept = isKept;
		this.#reply = reply;
		this.ended = this.#follow();
	}

	get progress(): Progress {
		if (this.isCancelling) return 'cancelling';
		if (this.isBehind) return 'catching up';
		return this.questions.some(({isWaiting}) => isWaiting) ? 'waiting' : this.#progress;
	}

	/** Whether it is known that no agent got the prompt. */
	get isUnsent(): boolean {
		const {failure} = this;
		return failure?.kind === 'unreachable' || (failure instanceof AgentError && failure.details.unstarted === true);
	}

	/** Once it has ended: why not every question got its answer, if so. */
	get questionFailure(): Failure | undefined {
		const state = this.questions.find(question => question.state !== 'sent')?.state;
		return state && new Failure('incomplete', unanswered[state] ?? 'The answer may not have reached the agent.');
	}

	question(number: number): Question | undefined {
		return this.questions.findLast(question => question.number === number);
	}

	/**
	 * Asks the agent to stop, and stops listening if it cannot be asked, has stalled, or has not confirmed within
	 * `patienceMs`. Resolves when the call has ended.
	 */
	async cancel(reason: string, patienceMs?: number): Promise<void> {
		if (!this.#reply.canCancel) this.stopListening();
		else if (this.log.interruption) {
			// An agent that is only frozen reads this when it wakes.
			this.#reply.cancel?.(reason).catch(() => {});
			this.stopListening();
		} else if (!this.isCancelling) {
			this.isCancelling = true;
			for (const question of this.questions) question.expire();
			this.log.add({type: 'change'});
			// After an outage, the cancel is sent again.
			this.#reply.cancel?.(reason).catch(error => error.reason === 'disconnected' || this.stopListening());
		}

		const timer = patienceMs === undefined ? undefined : setTimeout(() => this.stopListening(), patienceMs);
		await this.ended;
		clearTimeout(timer);
	}

	/** Offers more words to the running turn. They have joined it only once the log has them as a `steer`. */
	steer(text: string): void {
		this.#reply.steer?.(text).catch(() => {});
	}

	/** What Ctrl+C does: it cancels, and the second time it stops listening. */
	interrupt(reason: string, patienceMs?: number): void {
		if (this.isCancelling) this.stopListening();
		else void this.cancel(reason, patienceMs);
	}

	stopListening(text = 'The agent may still be working.'): void {
		this.#end(this.log.interruption ?? {outcome: 'stopped listening', text});
		this.#reply.stop();
	}

	async #follow(): Promise<void> {
		try {
			for await (const event of this.#reply) if (!this.log.ending) this.#take(event);
			this.#end({outcome: 'complete', text: ''});
		} catch (error) {
			if (!(error instanceof Failure)) throw error;
			this.failure = error;
			if (error.reason === 'cancelled') return this.#end({outcome: 'cancelled', text: cancelledBy(error)});
			this.#end({outcome: error.kind === 'incomplete' ? 'incomplete' : 'error', text: error.message.slice(0, 4000)});
		}
	}

	#take(event: PromptEvent): void {
		const {log} = this;
		switch (event.type) {
			case 'response':
				this.#progress = 'streaming';
				if (event.text !== '') log.add({type: 'text', text: event.text});
				log.addFiles(event.attachments);
				break;
			case 'status':
				// An ack says only that the agent has the prompt, which may still be in its queue.
				if (this.#progress !== 'streaming' && event.status !== 'ack') this.#progress = 'working';
				else if (this.#progress === 'prompted') this.#progress = 'no output yet';
				log.add({type: 'status', text: event.status});
				break;
			case 'update':
				this.#update(event.update);
				break;
			case 'query':
				this.questions = this.questions.filter(({query}) => query !== event.replaces);
				this.#ask(event.query);
				break;
			case 'withdrawn':
				this.questions.find(({query}) => query === event.query)?.withdraw(event);
				break;
			case 'queued':
			case 'started':
				this.#progress = event.type === 'queued' ? 'queued' : 'no output yet';
				log.add({type: 'change'});
				break;
			case 'receipt':
				this.receipt = event.receipt;
				log.addReceipt(event.receipt);
				break;
			case 'gap':
			case 'warning':
				this.hasSkipped ||= event.type === 'warning' && event.reason === 'malformed';
				log.add({type: event.type, text: event.message});
				break;
			case 'stored':
				log.elapsedMs = event.elapsedMs;
				break;
			case 'behind':
			case 'caught up':
				this.isBehind = event.type === 'behind';
				log.elapsedMs = undefined;
				log.add({type: 'change'});
				break;
			case 'stalled':
				if (event.isAgentGone) for (const question of this.questions) question.expire();
				log.interrupt({outcome: 'stalled', text: event.message});
				break;
			case 'resumed':
				for (const question of this.questions) question.revive();
				log.interrupt(undefined);
		}
	}

	#update(update: Update): void {
		if (update.kind === 'state') {
			// What a kept reply said of the mode may no longer hold.
			if (!this.isBehind) this.log.add({type: 'state', state: update});
			return;
		}

		if (this.#progress !== 'streaming') this.#progress = 'working';
		if (update.kind === 'plan') this.log.add({type: 'plan', steps: update.steps});
		else if ('text' in update)
			this.log.add({type: update.kind === 'prompt' ? 'earlier' : update.kind, text: update.text});
	}

	#ask(query: Query): void {
		const question = new Question(this.log, query);
		// The first that went wrong is enough to judge the call by, so a flood of them does not pile up.
		const firstFailed = this.questions.find(({state}) => state === 'not delivered' || state === 'unanswerable');
		const isKept = (each: Question): boolean =>
			each === firstFailed || !['sent', 'not delivered', 'unanswerable'].includes(each.state);
		this.questions = [...this.questions.filter(isKept), question];
		this.log.add({type: 'query', query: question.number, text: query.prompt});
		this.log.addFiles(query.attachments);
		if (query.wasAnswered) question.settle('sent');
		else if (!query.canAnswer) question.settle('unanswerable');
	}

	#end(verdict: Verdict): void {
		if (this.log.ending) return;
		for (const question of this.questions) question.expire();
		this.log.end(verdict);
	}
}

/** Such as `by alice (UABC…)`. Empty for a caller's own cancel. */
const cancelledBy = (error: Failure): string =>
	error instanceof AgentError ? error.description.replace(/^cancelled ?/, '').slice(0, 200) : '';
