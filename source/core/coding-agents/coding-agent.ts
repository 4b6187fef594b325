import type {StopReason} from '@agentclientprotocol/sdk';
import type {ResponseStream} from '../../library/host/response-stream.js';
import {messageOf, RequestRejectedError} from '../../library/protocol/failure.js';
import type {Log} from '../programs/log.js';
import type {Prompt, Responder} from '../programs/service.js';
import {SessionLost} from './agent-process.js';
import type {Budget} from './budget.js';
import {asWords, contentOf, isCommand, textBlock} from './content.js';
import {commandLine} from './controls/allowed.js';
import type {AgentControls} from './controls/controls.js';
import {replay} from './controls/earlier.js';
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
	readonly controls: AgentControls;
	readonly budget?: Budget;
	/** The ID under which a prompt's conversation is filed. */
	conversationOf(stream: ResponseStream): string | undefined;
	turnSettings(): Omit<TurnSettings, 'changes'>;
	readonly log: Log;
	onStopped(): void;
	/** Wraps each answer. */
	around(prompt: Prompt, answer: (prompt: Prompt) => Promise<void>): Promise<void>;
};

/** Answers each prompt with one turn of a coding agent, in the session of the prompt's conversation. */
export class CodingAgent implements Responder {
	readonly success = 'the agent answered';
	readonly description: string;
	#warned?: string;

	constructor(private readonly parts: Parts) {
		this.description = parts.description;
	}

	answer(prompt: Prompt): Promise<void> {
		return this.parts.around(prompt, given => this.#answer(given));
	}

	async #answer(prompt: Prompt): Promise<void> {
		const {sessions, budget, conversationOf} = this.parts;
		budget?.check();
		await checkSettings(sessions.settings.launcher, prompt, this.parts.turnSettings().asker, this.parts.log);
		if (prompt.stream.controls.resume) return this.#resume(prompt);
		const conversation = conversationOf(prompt.stream);
		let used: Session | undefined;
		const work = (session: Session): Promise<void> => {
			used = session;
			return this.#answerIn(session, prompt);
		};

		try {
			await sessions.use(conversation, prompt.signal, work);
		} catch (error) {
			if (!(error instanceof SessionLost && used?.closed.aborted)) throw error;
			this.parts.log(`A session was lost: ${error.message}`);
			await sessions.useAnew(conversation, prompt.signal, work);
		}
	}

	control(stream: ResponseStream): Promise<void> {
		return this.parts.controls.answer(stream);
	}

	async stop(): Promise<void> {
		await this.parts.sessions.closeAll();
		this.parts.budget?.stop();
		this.parts.onStopped();
	}

	async #answerIn(session: Session, prompt: Prompt): Promise<void> {
		const {controls, conversationOf} = this.parts;
		const {stream} = prompt;
		const conversation = conversationOf(stream);
		const {command} = stream.controls;
		const words = isCommand(prompt.text) ? prompt.text : asWords(prompt.text);
		const text = command ? commandLine(command, session, controls.isOwner) : words;
		const notices = await controls.prepare(session, stream);
		try {
			// Kept first, so that the conversation outlives a crash in its first turn.
			this.#keep(conversation, session);
			controls.note(session, stream, prompt.text);
			if (session.isForgotten) await stream.send(forgotten);
			session.isForgotten = false;
			await this.#runTurn({...prompt, text}, session, notices);
		} catch (error) {
			prompt.signal.throwIfAborted();
			if (session.closed.aborted) session.logLastOutput();
			throw error;
		} finally {
			this.#keep(conversation, session);
			controls.note(session, stream, prompt.text);
		}
	}

	async #runTurn(prompt: Prompt, session: Session, notices: readonly string[]): Promise<void> {
		const turn = this.#newTurn(prompt, session, notices);
		if (session.warning && session.warning !== this.#warned) turn.tell(`notice: ${session.warning}`);
		this.#warned = session.warning;
		const takes = {...session.info?.agentCapabilities?.promptCapabilities, embedsImages: session.kind.embedsImages};
		const content = contentOf(prompt, takes, () => session.filesFolder);
		const before = session.cost;
		let reason: StopReason;
		let failure: unknown;
		try {
			reason = await session.prompt(content, turn, prompt.signal);
			while (reason === 'end_turn' || reason === 'cancelled') {
				const followUp = await turn.steering.followUp(turn);
				if (followUp === undefined) break;
				turn.hasRejected = false;
				turn.check.noteAnswer();
				reason = await session.prompt([textBlock(followUp)], turn, prompt.signal);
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
		const problem = turn.check.problem({
			isCommand: isCommand(prompt.text) || prompt.stream.controls.command !== undefined,
		});
		if (problem) throw problem;
	}

	#newTurn(prompt: Prompt, session: Session, notices: readonly string[]): AcpTurn {
		const {turnSettings, controls, log} = this.parts;
		const turn = new AcpTurn(
			prompt,
			session,
			{...turnSettings(), changes: controls.changesOf(session, prompt.stream)},
			log,
		);
		for (const notice of notices) turn.tell(notice);
		return turn;
	}

	/** Replies with the conversation's transcript, as the agent replays it. */
	async #resume(prompt: Prompt): Promise<void> {
		const {sessions, controls} = this.parts;
		const {stream, signal} = prompt;
		const {conversation, stored, title} = controls.toResume(stream);
		await sessions.useReplayed(conversation, stored, signal, async session => {
			this.#keep(conversation, session);
			const turn = this.#newTurn(prompt, session, await controls.prepare(session, stream));
			controls.note(session, stream, title);
			await replay(session.replay ?? [], session, turn);
			session.replay = undefined;
			const failure = await turn.end();
			if (failure) throw failure;
		});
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
