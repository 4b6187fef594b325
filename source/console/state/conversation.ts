import {readFiles} from '../../core/files/attachments.js';
import {safeLine} from '../../core/text/safe.js';
import {checkAttachmentsOk, payloadLimit} from '../../library/caller/request.js';
import type {Agent} from '../../library/protocol/agent.js';
import {Failure} from '../../library/protocol/failure.js';
import {Transcript} from '../transcript/transcript.js';
import type {Turn} from '../transcript/turn.js';
import {LiveTurn} from './live-turn.js';
import type {Question} from './question.js';
import type {Services} from './services.js';
import {type Outgoing, Thread} from './thread.js';

/** Everything said to one address, and by it. */
export class Conversation extends Thread {
	readonly title: string;
	/** Prompts typed while the agent was busy, in the order in which they will go. */
	readonly queue: Outgoing[] = [];
	/** The last turn went wrong, and the person has not looked since. */
	hasFailed = false;
	readonly #live = new Set<LiveTurn>();
	#lastQuestions: readonly Question[] = [];
	#recalled = 0;

	constructor(
		services: Services,
		readonly address: string,
		/** The record to send by, if there is one now. */
		private readonly currentAgent: () => Agent | undefined,
	) {
		const name = safeLine(address.split('/')[0] ?? address, 60);
		super(services, address, new Transcript(name, services.display, services.history?.reader(address)));
		this.title = safeLine(address);
	}

	/** A stalled turn is still listened to, but no longer holds up the next. */
	get isBusy(): boolean {
		return this.sending !== undefined || [...this.#live].some(({turn}) => !turn.interruption);
	}

	override get isListening(): boolean {
		return this.#live.size > 0;
	}

	get questions(): Question[] {
		return [...this.#live].flatMap(live => live.questions.filter(question => question.isWaiting));
	}

	/** A question that the person may be about to answer, not having seen that it is over. */
	get justExpired(): Question | undefined {
		return this.#lastQuestions.find(question => question.hasJustExpired);
	}

	submit(): void {
		this.services.bus.require();
		this.#requireAgent();
		if (this.isBusy) this.queue.push(this.takeDraft());
		else this.#sendOrRestore(this.takeDraft());
	}

	/**
	 * Resolves with the turn once it is under way, and rejects if nothing was sent. `onRest` hears when it ends or
	 * stalls.
	 */
	async send(outgoing: Outgoing, onRest: (isUnsent: boolean) => void): Promise<Turn> {
		const {text, files} = outgoing;
		this.sending = outgoing;
		try {
			const agent = this.#requireAgent();
			const attachments = files.length > 0 ? readFiles(files, this.fileLimit()) : [];
			const live = await LiveTurn.start(
				this.services,
				agent,
				{text, attachments},
				{
					onOutput: () => {
						this.isUnread = true;
					},
					onRest: (turn, isUnsent) => {
						if (turn.ending) this.#live.delete(live);
						this.#lastQuestions = live.questions;
						this.#onRest(turn);
						onRest(isUnsent);
					},
				},
			);
			this.#live.add(live);
			this.transcript.turns.push(live.turn);
			void live.follow();
			return live.turn;
		} finally {
			this.sending = undefined;
			this.services.changed();
		}
	}

	override stopListening(): void {
		for (const live of this.#live) live.stop();
	}

	/** Moves the last queued prompt back into the draft. */
	takeBack(): void {
		const outgoing = this.queue.pop();
		if (outgoing) this.restore(outgoing);
	}

	/** Whether the draft is an earlier prompt, unchanged, or empty. Only then may history replace it. */
	get canRecall(): boolean {
		return this.draft.isEmpty || this.draft.text === this.#prompts()[this.#recalled];
	}

	recall(step: 1 | -1): void {
		const index = this.draft.isEmpty ? Math.min(step, 0) : this.#recalled + step;
		while (index >= this.#prompts().length && this.transcript.loadOlder());
		const text = index < 0 ? '' : this.#prompts()[index];
		if (text === undefined) return;
		this.#recalled = index;
		this.draft.set(text);
	}

	protected fileLimit(): number {
		const agent = this.#requireAgent();
		checkAttachmentsOk(agent);
		return payloadLimit(this.services.bus.require().nc, agent);
	}

	protected override unsentTexts(): string[] {
		return [...this.questions.map(({draft}) => draft), ...this.queue, this.draft].map(({text}) => text);
	}

	#prompts(): string[] {
		return [...new Set(this.transcript.turns.map(turn => turn.opening.text).reverse())];
	}

	#requireAgent(): Agent {
		const agent = this.currentAgent();
		if (agent) return agent;
		throw new Failure('unreachable', `${this.title} is not on the bus, so nothing was sent.`);
	}

	#sendOrRestore(outgoing: Outgoing): void {
		this.send(outgoing, isUnsent => isUnsent && this.restore(outgoing)).then(
			() => this.saveDraft(),
			(error: unknown) => {
				this.#returnQueue();
				this.restore(outgoing);
				this.hasFailed = true;
				this.services.notices.fail(error);
			},
		);
	}

	// What was queued assumed a reply that went well. After anything else, the person decides again.
	#onRest({verdict}: Turn): void {
		const isComplete = verdict?.outcome === 'complete';
		this.hasFailed = !isComplete && verdict?.outcome !== 'stopped listening';
		this.services.changed();
		if (this.isBusy) return;
		const next = isComplete ? this.queue.shift() : undefined;
		if (next) this.#sendOrRestore(next);
		else this.#returnQueue();
	}

	#returnQueue(): void {
		while (this.queue.length > 0) this.takeBack();
	}
}
