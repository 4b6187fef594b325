import type {StopReason} from '@agentclientprotocol/sdk';
import type {ResponseStream} from '../../library/host/response-stream.js';
import {messageOf, RequestRejectedError} from '../../library/protocol/failure.js';
import {Guard} from '../programs/guard.js';
import type {Log} from '../programs/log.js';
import type {Prompt, Responder} from '../programs/service.js';
import {SessionLost} from './agent-process.js';
import {Budget} from './budget.js';
import {asWords, contentOf, isCommand, textBlock} from './content.js';
import {commandLine} from './controls/allowed.js';
import {AgentControls} from './controls/controls.js';
import {replay} from './controls/earlier.js';
import {Notes} from './controls/notes.js';
import {Launcher, type LaunchSettings, termsOf} from './launcher.js';
import {costSince, type Session} from './session.js';
import {Sessions, type StartListener} from './sessions.js';
import {Store} from './store.js';
import {checkSettings} from './trust/before-turn.js';
import {AcpTurn, type TurnSettings} from './turn.js';

/** However few prompts may run at once, this many conversations keep their processes. */
const leastLiveSessions = 4;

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

/** Looks after the folder that an agent works in. */
export type Workplace = {
	/** Is awaited before each of the agent's processes starts. */
	beforeStart(signal: AbortSignal): Promise<void>;
	/** Is given each prompt, and the way to have the agent answer it. */
	around(prompt: Prompt, answer: (prompt: Prompt) => Promise<void>): Promise<void>;
	onSpent(amount: number, currency: string): void;
	/** Resolves once all that follows the last turn is done. */
	stop(): Promise<void>;
};

type Settings = LaunchSettings &
	StartListener & {
		readonly address: string;
		readonly concurrency: number;
		/** The most that it may spend in a day, in the currency that it reports. */
		readonly budget?: number;
		readonly workplace?: Workplace;
		turnSettings(): Omit<TurnSettings, 'changes'>;
		readonly log: Log;
	};

/** Answers each prompt with one turn of a coding agent, in the session of the prompt's conversation. */
export class CodingAgent implements Responder {
	readonly success = 'the agent answered';
	readonly description: string;
	readonly sessions: Sessions;
	readonly #launcher: Launcher;
	readonly #store: Store;
	readonly #notes: Notes;
	readonly #controls: AgentControls;
	readonly #guard: Guard;
	readonly #budget?: Budget;
	readonly #unlock?: () => void;
	#warned?: string;

	constructor(private readonly settings: Settings) {
		const {kind, address, folder, mode, separatesSenders, budget, workplace, log, onStart} = settings;
		const env = settings.env();
		const store = new Store(address, folder, env);
		// A task shares its project's choices. Unknown agents are told apart by their commands.
		const project = [kind.release ? kind.name : kind.command, settings.trustedAs ?? folder];
		const notes = new Notes(store.folder, project, env, log);
		this.description = `${kind.release ? kind.title : 'A coding agent'}, served by agent-console`;
		this.#store = store;
		this.#notes = notes;
		// Under `run`, each project has conversations of its own, and one process.
		if (separatesSenders) this.#unlock = store.lock();
		if (budget !== undefined) this.#budget = new Budget(budget, store, log);
		this.#launcher = new Launcher(settings);
		this.#guard = new Guard(env, log);
		this.sessions = new Sessions({
			launcher: this.#launcher,
			guard: this.#guard,
			store,
			maxLive: Math.max(settings.concurrency, leastLiveSessions),
			log,
			beforeStart: signal => workplace?.beforeStart(signal),
			onStart,
			onSpent: (amount, currency) => {
				this.#budget?.add(amount);
				if (amount > 0) workplace?.onSpent(amount, currency);
			},
		});
		const isOwner = !separatesSenders;
		this.#controls = new AgentControls({sessions: this.sessions, store, notes, folder, mode, isOwner});
	}

	/** What a person may rely on in the mode that a new conversation starts in. It starts no process. */
	async terms(): Promise<string> {
		const remembered = this.#controls.isOwner ? this.#notes.preferences().options.mode : undefined;
		return termsOf(await this.#launcher.launch(), this.settings.mode ?? remembered);
	}

	answer(prompt: Prompt): Promise<void> {
		const {workplace} = this.settings;
		return workplace ? workplace.around(prompt, given => this.#answer(given)) : this.#answer(prompt);
	}

	async #answer(prompt: Prompt): Promise<void> {
		const {turnSettings, log} = this.settings;
		this.#budget?.check();
		await checkSettings(this.#launcher, prompt, turnSettings().asker, log);
		if (prompt.stream.controls.resume) return this.#resume(prompt);
		const conversation = this.#controls.conversationOf(prompt.stream);
		let used: Session | undefined;
		const work = (session: Session): Promise<void> => {
			used = session;
			return this.#answerIn(session, prompt);
		};

		try {
			await this.sessions.use(conversation, prompt.signal, work);
		} catch (error) {
			if (!(error instanceof SessionLost && used?.closed.aborted)) throw error;
			log(`A session was lost: ${error.message}`);
			await this.sessions.useAnew(conversation, prompt.signal, work);
		}
	}

	control(stream: ResponseStream): Promise<void> {
		return this.#controls.answer(stream);
	}

	async stop(): Promise<void> {
		await this.sessions.closeAll();
		this.#budget?.stop();
		this.#guard.close();
		this.#unlock?.();
		await this.settings.workplace?.stop();
	}

	async #answerIn(session: Session, prompt: Prompt): Promise<void> {
		const controls = this.#controls;
		const {stream} = prompt;
		const conversation = controls.conversationOf(stream);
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
				turn.beginFollowUp();
				reason = await session.prompt([textBlock(followUp)], turn, prompt.signal);
			}

			prompt.signal.throwIfAborted();
			if (reason === 'end_turn') this.#budget?.noteTurnEnded();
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
		const {turnSettings, log} = this.settings;
		const changes = this.#controls.changesOf(session, prompt.stream);
		const turn = new AcpTurn(prompt, session, {...turnSettings(), changes}, log);
		for (const notice of notices) turn.tell(notice);
		return turn;
	}

	/** Replies with the conversation's transcript, as the agent replays it. */
	async #resume(prompt: Prompt): Promise<void> {
		const controls = this.#controls;
		const {stream, signal} = prompt;
		const {conversation, stored, title} = controls.toResume(stream);
		await this.sessions.useReplayed(conversation, stored, signal, async session => {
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
			this.#store.keepSession(conversation, stored);
			session.stored = stored;
		} catch (error) {
			this.settings.log(`A conversation will not outlive its process. ${messageOf(error)}`);
		}
	}
}
