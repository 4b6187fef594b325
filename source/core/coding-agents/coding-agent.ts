import type {StopReason} from '@agentclientprotocol/sdk';
import {messageOf, RequestRejectedError} from '../../library/protocol/failure.js';
import type {Log} from '../programs/log.js';
import type {Prompt, Responder} from '../programs/service.js';
import {SessionLost} from './agent-process.js';
import type {Budget} from './budget.js';
import {contentOf, isCommand} from './content.js';
import {costSince, type Session} from './session.js';
import type {Sessions} from './sessions.js';
import type {Store} from './store.js';
import {checkSettings} from './trust/before-turn.js';
import {AcpTurn, type TurnSettings} from './turn.js';

const forgotten = '(The earlier conversation could not be loaded, so this is a new one.)\n\n';
const stoppedAtRejection = '(The agent stopped, as the step was not allowed. Say what to do instead.)';

const stops: Readonly<Record<string, string>> = {
	max_tokens: 'it reached its limit of tokens',
	max_turn_requests: 'it reached its limit of steps for one prompt',
	refusal: 'its model refused to go on',
	cancelled: 'it cancelled the prompt',
};

const stoppedEarly = (reason: StopReason): RequestRejectedError =>
	new RequestRejectedError(500, `the agent stopped, as ${stops[reason] ?? reason}`, {stop_reason: reason});

type Parts = {
	readonly description: string;
	readonly sessions: Sessions;
	readonly store: Store;
	readonly budget?: Budget;
	/** The ID under which a prompt's conversation is filed. */
	conversationOf(prompt: Prompt): string | undefined;
	turnSettings(): TurnSettings;
	readonly log: Log;
	onStopped(): void;
};

/** Answers each prompt with one turn of a coding agent, in the session of the prompt's conversation. */
export class CodingAgent implements Responder {
	readonly success = 'the agent answered';
	readonly description: string;
	#warned?: string;

	constructor(private readonly parts: Parts) {
		this.description = parts.description;
	}

	async answer(prompt: Prompt): Promise<void> {
		const {sessions, budget, conversationOf} = this.parts;
		budget?.check();
		await checkSettings(sessions.settings.launcher, prompt, this.parts.turnSettings().asker, this.parts.log);
		const {session, isForgotten} = await sessions.take(conversationOf(prompt), prompt.signal);
		try {
			await this.#answerIn(session, prompt, isForgotten);
		} catch (error) {
			if (!(error instanceof SessionLost && session.closed.aborted)) throw error;
			this.parts.log(`A session was lost: ${error.message}`);
			await this.#answerIn((await sessions.take(undefined, prompt.signal)).session, prompt, true);
		}
	}

	async stop(): Promise<void> {
		await this.parts.sessions.closeAll();
		this.parts.budget?.stop();
		this.parts.onStopped();
	}

	async #answerIn(session: Session, prompt: Prompt, isForgotten = false): Promise<void> {
		const conversation = this.parts.conversationOf(prompt);
		try {
			// Kept first, so that the conversation outlives a crash in its first turn.
			this.#keep(conversation, session);
			if (isForgotten) await prompt.stream.send(forgotten);
			await this.#runTurn(prompt, session);
		} catch (error) {
			prompt.signal.throwIfAborted();
			if (session.closed.aborted) session.logLastOutput();
			throw error;
		} finally {
			this.#keep(conversation, session);
			this.parts.sessions.giveBack(conversation, session);
		}
	}

	async #runTurn(prompt: Prompt, session: Session): Promise<void> {
		const turn = new AcpTurn(prompt, session, this.parts.turnSettings(), this.parts.log);
		if (session.warning && session.warning !== this.#warned) turn.tell(`notice: ${session.warning}`);
		this.#warned = session.warning;
		const takes = {...session.info?.agentCapabilities?.promptCapabilities, embedsImages: session.kind.embedsImages};
		const content = contentOf(prompt, takes, () => session.filesFolder);
		const before = session.cost;
		let reason: StopReason;
		let failure: unknown;
		try {
			reason = await session.prompt(content, turn, prompt.signal);
			while (turn.reasons.length > 0 && (reason === 'end_turn' || reason === 'cancelled')) {
				turn.hasRejected = false;
				turn.check.noteAnswer();
				const text = `Your step was not allowed. ${turn.reasons.splice(0).join('\n')}`;
				reason = await session.prompt([{type: 'text', text}], turn, prompt.signal);
			}

			prompt.signal.throwIfAborted();
			if (reason === 'end_turn') this.parts.budget?.noteTurnEnded();
			// The agent did as it was told, so this is no failure.
			if (reason === 'cancelled' && turn.hasRejected) {
				turn.remark(stoppedAtRejection);
				reason = 'end_turn';
			}
		} finally {
			if (session.cost !== before) turn.reportCost(costSince(before.amount, session.cost.amount), session.cost);
			failure = await turn.end();
		}

		prompt.signal.throwIfAborted();
		if (failure) throw failure;
		if (reason !== 'end_turn') throw stoppedEarly(reason);
		const problem = turn.check.problem({isCommand: isCommand(prompt.text)});
		if (problem) throw problem;
	}

	#keep(conversation: string | undefined, session: Session): void {
		const stored = {session: session.id, cost: session.cost.amount};
		if (conversation === undefined || session.stored?.cost === stored.cost) return;
		try {
			this.parts.store.keepSession(conversation, stored);
			session.stored = stored;
		} catch (error) {
			this.parts.log(`A conversation will not outlive its process. ${messageOf(error)}`);
		}
	}
}
