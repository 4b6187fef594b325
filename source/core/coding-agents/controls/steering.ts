import {setImmediate} from 'node:timers/promises';
import {isObject} from '../../../library/protocol/json.js';
import type {AgentUpdate} from '../agents/kind.js';
import {asWords, textBlock} from '../content.js';
import type {Session} from '../session.js';

const steersNatively = ({info}: Session): boolean =>
	isObject(info?._meta?.steering) && info._meta.steering.supported === true;

export const canSteer = (session: Session): boolean =>
	steersNatively(session) || session.kind.controls?.joinsPrompts === true;

const reasonText = (reasons: readonly string[]): string => `Your step was not allowed. ${reasons.join('\n')}`;

type Turn = {
	/** Whether a tool call is open or has been rejected, so that the model is not the one at work. */
	isInStep(): boolean;
	onJoined(text: string): void;
};

/** Gets words to an agent in the course of one reply: a person's steers, and the reasons why steps were rejected. */
export class Steering {
	readonly #offered: string[] = [];
	/** The steers that joined during a step, and that the model may not have read yet. */
	readonly #unread: string[] = [];
	readonly #reasons: string[] = [];
	#openQuestions = 0;
	#isEnding = false;
	#sending?: Promise<void>;

	constructor(
		private readonly session: Session,
		private readonly turn: Turn,
	) {}

	/** A steer that never joins is not lost, since its caller then sends it as the next prompt. */
	offer(text: string): void {
		if (!canSteer(this.session)) return;
		this.#offered.push(text);
		this.#send();
	}

	/** An agent that could not take a steer a moment ago may be able to now. */
	see({sessionUpdate}: AgentUpdate): void {
		if (sessionUpdate === 'agent_message_chunk' && !this.turn.isInStep()) this.#unread.length = 0;
		this.#send();
	}

	/** Holds all words back while a question is open, since an agent would lose them or take them too late. */
	async whileAsking<T>(answer: () => Promise<T>): Promise<T> {
		this.#openQuestions++;
		try {
			return await answer();
		} finally {
			this.#openQuestions--;
			this.#send();
		}
	}

	/** Call it before the agent hears of the rejection. With `endsTurn`, the agent would stop before it read a steer. */
	explain(reason: string, {endsTurn = false} = {}): void {
		this.#isEnding ||= endsTurn;
		const goesFirst = this.session.kind.controls?.takesReasons === 'first';
		if (!(goesFirst && this.session.promptAlongside([textBlock(reasonText([reason]))]))) this.#reasons.push(reason);
	}

	/** Once the agent's turn has ended: the prompt that tells it what it has not yet heard, if there is any. */
	async followUp({hasRejected}: {hasRejected: boolean}): Promise<string | undefined> {
		await this.#sending;
		this.#isEnding = false;
		const [reasons, unread] = [this.#reasons.splice(0), this.#unread.splice(0)];
		// A turn that a rejection ends drops the steers that it has not read yet, and does not say which those are.
		const dropped = hasRejected && this.session.kind.controls?.takesReasons === 'afterwards' ? unread : [];
		if (reasons.length + dropped.length === 0) return undefined;
		return reasonText([...reasons, ...dropped.map(text => `In case you missed it, the user also wrote: ${text}`)]);
	}

	#send(): void {
		if (this.#offered.length + this.#reasons.length === 0) return;
		this.#sending ??= this.#sendAll().finally(() => {
			this.#sending = undefined;
		});
	}

	async #sendAll(): Promise<void> {
		// The answer to a question must reach the agent first.
		await setImmediate();
		const takesReasons = steersNatively(this.session) && !this.session.kind.controls?.takesReasons;
		while (this.#openQuestions === 0 && !this.#isEnding && this.session.isWorking) {
			const reasons = takesReasons ? [...this.#reasons] : [];
			const [steer] = this.#offered;
			const text = reasons.length > 0 ? reasonText(reasons) : steer && asWords(steer);
			if (!text || !(await this.#join(text))) return;
			if (reasons.length > 0) this.#reasons.splice(0, reasons.length);
			else if (steer) {
				this.#offered.shift();
				if (this.turn.isInStep()) this.#unread.push(steer);
				this.turn.onJoined(steer);
			}
		}
	}

	async #join(text: string): Promise<boolean> {
		const {session} = this;
		const prompt = [textBlock(text)];
		if (!steersNatively(session)) return session.promptAlongside(prompt);
		// Without this, an agent whose turn has just ended would start another, which nobody hears.
		const _meta = {steering: {idleBehavior: 'promptRequired'}};
		const reply = await session
			.request<{outcome?: string}>('_session/steering', {prompt, _meta})
			.catch(() => undefined);
		return reply?.outcome === 'injected';
	}
}
