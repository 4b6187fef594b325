import {setTimeout as pause} from 'node:timers/promises';
import type {
	ContentBlock,
	Cost,
	InitializeResponse,
	PromptResponse,
	StopReason,
	ToolKind,
} from '@agentclientprotocol/sdk';
import {RequestRejectedError} from '../../library/protocol/failure.js';
import {graceMs} from '../programs/group.js';
import type {Guard} from '../programs/guard.js';
import type {Log} from '../programs/log.js';
import {safeLine} from '../text/safe.js';
import {maskSeeds} from '../text/secrets.js';
import {type AgentListeners, AgentProcess, LoginNeeded, SessionLost} from './agent-process.js';
import type {AgentKind, AgentUpdate} from './agents/kind.js';
import {SessionFacts} from './controls/facts.js';
import type {Offer} from './controls/offer.js';
import {SessionOptions} from './controls/options.js';
import {Handshake} from './handshake.js';
import type {AgentLaunch, Launcher} from './launcher.js';
import {isAskingMode} from './modes.js';
import type {StoredSession} from './store.js';

const startMs = 120_000;
/** An untested agent may send its last words just after it has ended the turn, so that lasts until it is quiet this long. */
const quietMs = 75;
const maxQuietWaits = 20;
/** Of a conversation that is resumed, only the end is shown. */
const maxReplayed = 5000;
const maxLoggedLate = 20;

export type SessionSettings = {
	readonly launcher: Launcher;
	readonly guard: Guard;
	readonly log: Log;
	/** Hears of each rise in a session's cost. */
	onSpent(amount: number, currency: string): void;
};

/** Where the agent's updates and requests go while a prompt runs. */
export type TurnListener = Omit<AgentListeners, 'onUpdate'> & {
	onUpdate(update: AgentUpdate): void;
	/** The session's options or facts have changed. */
	onChange(): void;
};

/** The rise in a running total. One that falls has started again from zero. */
export const costSince = (before: number, now: number): number =>
	Number((now - (now < before ? 0 : before)).toFixed(9));

/** One ACP session, alone in its process, and held in a mode that asks. */
export class Session {
	id = '';
	readonly options: SessionOptions;
	readonly facts: SessionFacts;
	/** Set if it stands in for an earlier session that could not be loaded, until a reply has said so. */
	isForgotten = false;
	/** Gathers what the agent replays as it loads the session, if it is set before that. */
	replay?: AgentUpdate[];
	readonly kind: AgentKind;
	/** The running total. It has a currency only once this process has reported it. */
	cost: Pick<Cost, 'amount'> & Partial<Cost> = {amount: 0};
	/** The session's ID and cost, as they were last stored. */
	stored?: StoredSession;
	readonly #process: AgentProcess;
	readonly #handshake: Handshake;
	/** While the agent works: the turn's prompt, and any that have joined it. */
	#prompts?: Promise<PromptResponse>[];
	#turn?: TurnListener;
	/** How many parts of a message or a tool call have come. */
	#heard = 0;
	#hasPrompted = false;
	#allowsEdits = false;
	#lacksTitle = false;
	#filesFolder?: string;

	constructor(
		private readonly settings: SessionSettings,
		readonly launch: AgentLaunch,
	) {
		this.kind = launch.kind;
		this.facts = new SessionFacts(launch.kind);
		this.options = new SessionOptions(launch, {
			request: (method, params) => this.request(method, params),
			onLoosened: mode => this.#onLoosened(mode),
		});
		this.#process = new AgentProcess(
			{...launch, guard: settings.guard},
			{
				onUpdate: (sessionId, update) =>
					sessionId === this.id && this.#onUpdate(this.kind.normalise?.(update) ?? update),
				// Between prompts there is nobody to ask.
				onPermission: async (...request) => this.#turn?.onPermission(...request) ?? {outcome: {outcome: 'cancelled'}},
				onForm: async (...request) => this.#turn?.onForm(...request) ?? {action: 'cancel'},
				whenReady: () => this.#turn?.whenReady(),
			},
		);
		this.#handshake = new Handshake(this.#process, launch, settings.launcher);
	}

	get info(): InitializeResponse | undefined {
		return this.#handshake.info;
	}

	get closed(): AbortSignal {
		return this.#process.closed;
	}

	/** Whether the agent should now ask before each change to a file. */
	get asksFirst(): boolean {
		return !this.#allowsEdits && !this.replay && isAskingMode(this.options.mode, this.launch.guarantee.askingModes);
	}

	get isWorking(): boolean {
		return this.#prompts !== undefined;
	}

	/** Set if the agent is of a version that the tests do not run. */
	get warning(): string | undefined {
		return this.#handshake.warning;
	}

	/** For attachments. It lasts as long as the process, since a later prompt may refer to them. */
	get filesFolder(): string {
		this.#filesFolder ??= this.settings.guard.makeFolder();
		return this.#filesFolder;
	}

	/** Starts a new session, or loads a stored one. If that fails, the process is ended. */
	async open(stored: StoredSession | undefined, signal: AbortSignal): Promise<void> {
		const tooSlow = new RequestRejectedError(500, `the agent did not start within ${startMs / 1000} s`);
		const timer = setTimeout(() => void this.close(tooSlow), startMs);
		const abort = (): void => void this.close(signal.reason);
		signal.addEventListener('abort', abort);
		try {
			signal.throwIfAborted();
			await this.#handshake.initialize();
			await this.#begin(stored).catch(async error => {
				await this.#handshake.logIn(error);
				await this.#begin(stored);
			});
		} catch (error) {
			const failure = await this.#process.explain(error);
			await this.close();
			throw failure;
		} finally {
			clearTimeout(timer);
			signal.removeEventListener('abort', abort);
		}
	}

	/** Settles once the agent has stopped working on it. `signal` asks it to stop, and then ends it if it does not. */
	async prompt(prompt: ContentBlock[], turn: TurnListener, signal: AbortSignal): Promise<StopReason> {
		const {agent} = this.#process;
		let timer: NodeJS.Timeout | undefined;
		const cancel = (): void => {
			agent.notify('session/cancel', {sessionId: this.id}).catch(() => {});
			timer = setTimeout(() => void this.close(signal.reason), graceMs);
		};

		signal.throwIfAborted();
		signal.addEventListener('abort', cancel);
		this.#turn = turn;
		this.#heard = 0;
		try {
			if (this.#lacksTitle) await this.#setTitle();
			signal.throwIfAborted();
			this.#hasPrompted = true;
			let stopReason: StopReason = 'end_turn';
			this.#prompts = [];
			this.promptAlongside(prompt);
			for (const sent of this.#prompts) ({stopReason} = await sent);
			this.#prompts = undefined;
			const isTested = this.kind.release && !this.warning;
			if (stopReason === 'end_turn' && !isTested) await this.#untilQuiet();
			return stopReason;
		} catch (error) {
			const failure = await this.#process.explain(error);
			const isLost = failure instanceof SessionLost && this.#heard === 0;
			// A new process reads the login again.
			if (this.closed.aborted || failure instanceof LoginNeeded || isLost) await this.close();
			throw failure;
		} finally {
			[this.#turn, this.#prompts] = [undefined, undefined];
			this.#heard = 0;
			clearTimeout(timer);
			signal.removeEventListener('abort', cancel);
		}
	}

	/** Sends one more prompt while the agent works, and the turn then lasts until that has ended. False if it is idle. */
	promptAlongside(prompt: ContentBlock[]): boolean {
		if (!this.#prompts) return false;
		const sent = this.#process.agent.request('session/prompt', {sessionId: this.id, prompt});
		// If an earlier one fails, nobody waits for this.
		sent.catch(() => {});
		this.#prompts.push(sent);
		return true;
	}

	/** Any other request about this session. It rejects with an error that a caller may be told. */
	async request<Reply>(method: string, params: object): Promise<Reply> {
		try {
			return await this.#process.agent.request<Reply>(method, {sessionId: this.id, ...params});
		} catch (error) {
			throw await this.#process.explain(error);
		}
	}

	/** A person has answered "always". An agent may save that as a rule, or for edits change its mode. */
	noteAlways(kind: ToolKind): void {
		this.settings.launcher.expectRules();
		if (kind !== 'edit') return;
		this.#allowsEdits = true;
		this.options.allowEditingMode();
	}

	/** Tells the operator what the agent printed last, which often says why it failed. */
	logLastOutput(): void {
		const lines = maskSeeds(this.#process.lastOutput).split('\n');
		for (const line of lines.filter(each => each.trim()).slice(-8)) this.settings.log(`The agent printed: ${line}`);
	}

	async close(reason?: unknown): Promise<void> {
		await this.#process.end(reason);
		if (this.#filesFolder) this.settings.guard.removeFolder(this.#filesFolder);
	}

	async #begin(stored: StoredSession | undefined): Promise<void> {
		let offer: Offer;
		if (stored) {
			[this.id, this.cost] = [stored.session, {amount: stored.cost}];
			offer = await this.#handshake.loadSession(this.id);
		} else {
			const created = await this.#handshake.newSession();
			[this.id, offer] = [created.sessionId, created];
			this.#lacksTitle = Boolean(this.kind.needsTitle && this.info?.agentCapabilities?.sessionCapabilities?.title);
		}

		this.options.take(offer, this.settings.launcher.settings.mode);
		// An agent may go on replaying after its load has returned, so this repeats until a round trip brings no more.
		do {
			this.#heard = 0;
			await this.options.setStartMode();
		} while (stored && this.#heard > 0);
		this.options.begin();
	}

	/** This waits for a prompt, since a title saves the session, and every start would leave an empty one to resume. */
	async #setTitle(): Promise<void> {
		await this.request('session/set_title', {title: this.facts.title || 'agent-console'});
		this.#lacksTitle = false;
	}

	async #untilQuiet(): Promise<void> {
		for (let waits = 0; waits === 0 || (this.#heard > 0 && waits < maxQuietWaits); waits++) {
			this.#heard = 0;
			await this.#turn?.whenReady();
			await pause(quietMs);
		}
	}

	#onUpdate(update: AgentUpdate): void {
		if (/chunk|tool_call/.test(update.sessionUpdate)) this.#heard++;
		if (update.sessionUpdate === 'usage_update') this.#onCost(update.cost);
		if (this.options.follow(update) || this.facts.follow(update)) this.#turn?.onChange();
		else if (this.#turn) this.#turn.onUpdate(update);
		else if (this.replay) {
			if (this.replay.push(update) > 2 * maxReplayed) this.replay.splice(0, maxReplayed);
		} else if (this.#hasPrompted && update.sessionUpdate === 'agent_message_chunk' && update.content.type === 'text') {
			const text = safeLine(maskSeeds(update.content.text), 500);
			if (this.#heard <= maxLoggedLate) this.settings.log(`After its reply had ended, the agent said: ${text}`);
		}
	}

	#onLoosened(mode: string): void {
		// The agent is ended outright, since it could act unasked while we waited for a cancel.
		const problem = `the agent changed to the mode ${safeLine(mode, 60)}, in which it may not ask, so it was ended`;
		void this.close(new RequestRejectedError(500, problem));
	}

	#onCost(cost: Cost | null | undefined): void {
		if (!cost || cost.amount < 0) return;
		this.settings.onSpent(costSince(this.cost.amount, cost.amount), cost.currency);
		this.cost = cost;
	}
}
