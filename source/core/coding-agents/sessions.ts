import {Failure, messageOf, RequestRejectedError} from '../../library/protocol/failure.js';
import {LoginNeeded, SessionInUse} from './agent-process.js';
import type {AgentKind} from './agents/kind.js';
import {Recognised} from './handshake.js';
import {Holds} from './holds.js';
import {Session, type SessionSettings} from './session.js';
import type {Store, StoredSession} from './store.js';

const idleMs = 30 * 60_000;

/** Stands for no conversation: the session that the start opened, which the first new conversation takes. */
const unused = '';

type Work<T> = (session: Session) => Promise<T>;

export type StartListener = {
	/** Hears each time that a process was had, or why not. With it, callers are told that remedy too. */
	onStart?(problem?: string): void;
};

type Settings = SessionSettings &
	StartListener & {
		readonly store: Store;
		readonly maxLive: number;
		beforeStart(signal: AbortSignal): Promise<void> | undefined;
	};

export function whyNotStarted(error: unknown, {title, logIn}: AgentKind): unknown {
	if (error instanceof LoginNeeded) return new Failure('invalid', `${title} is not logged in. ${logIn}`);
	return error instanceof RequestRejectedError
		? new Failure('invalid', `Cannot start ${title}: ${error.message}.`)
		: error;
}

/** The live sessions, each with a process. Those that are idle are closed, oldest first, and loaded again on demand. */
export class Sessions {
	/** Shows what the agent offers, even once it has closed. If possible, it is one that no conversation had changed. */
	example?: Session;
	/** The sessions that have no prompt running, by conversation, oldest first. */
	readonly #idle = new Map<string, {readonly session: Session; readonly timer: NodeJS.Timeout}>();
	readonly #busy = new Set<Session>();
	readonly #closing = new Map<Promise<void>, string | undefined>();
	readonly #holds = new Holds((conversation, session) => this.#giveBack(conversation, session));
	#warming?: Promise<Session>;

	constructor(private readonly settings: Settings) {}

	/** Shows that the agent starts, is logged in and takes its mode. It starts no process if one is running. */
	warmUp(signal: AbortSignal, conversation?: string): Promise<Session> {
		const [live] = [...this.#busy, ...[...this.#idle.values()].map(({session}) => session)].filter(
			each => !each.closed.aborted,
		);
		if (live && !this.#warming) return Promise.resolve(live);
		this.#warming ??= this.#reporting(this.#take(conversation, signal), signal)
			.then(session => {
				this.#giveBack(conversation ?? unused, session);
				return session;
			})
			.finally(() => {
				this.#warming = undefined;
			});
		return this.#warming;
	}

	get kind(): AgentKind {
		return this.settings.launcher.kind;
	}

	liveOf(conversation: string | undefined): Session | undefined {
		if (conversation === undefined) return undefined;
		const session = this.#holds.sessionOf(conversation) ?? this.#idle.get(conversation)?.session;
		return session?.closed.aborted ? undefined : session;
	}

	/** Does some work in the session of a conversation, or in a new one. Other work may be going on in it. */
	use<T>(conversation: string | undefined, signal: AbortSignal, work: Work<T>): Promise<T> {
		const take = async (wanted: AbortSignal): Promise<Session> => {
			if (this.#warming) await this.#warming.catch(() => {});
			return this.#reporting(this.#take(conversation, wanted), wanted);
		};

		return this.#holds.use(conversation, {signal, take, work});
	}

	/** The same in a new session, for a conversation whose own is lost. */
	useAnew<T>(conversation: string | undefined, signal: AbortSignal, work: Work<T>): Promise<T> {
		return this.#holds.use(conversation, {signal, take: wanted => this.#takeAnew(wanted), work});
	}

	/** The same in a session that is loaded again, so that it has its `replay`. */
	async useReplayed<T>(conversation: string, stored: StoredSession, signal: AbortSignal, work: Work<T>): Promise<T> {
		const take = async (wanted: AbortSignal): Promise<Session> => {
			await this.release(stored.session);
			return this.#open(stored, wanted, {keepsReplay: true});
		};

		await this.#holds.whenFree(conversation);
		return this.#holds.use(conversation, {signal, take, work});
	}

	/** Ends the process that has this session open, if one has. Throws if it is in use. */
	async release(sessionId: string): Promise<void> {
		await this.#warming?.catch(() => {});
		if ([...this.#busy].some(({id}) => id === sessionId))
			throw new RequestRejectedError(409, 'that conversation is in use');
		for (const [conversation, {session}] of this.#idle) if (session.id === sessionId) this.#closeIdle(conversation);
		await Promise.all(this.#closing.keys());
	}

	async #reporting(taking: Promise<Session>, signal: AbortSignal): Promise<Session> {
		const {onStart} = this.settings;
		try {
			const taken = await taking;
			onStart?.();
			return taken;
		} catch (error) {
			if (signal.aborted || !onStart) throw error;
			const problem = messageOf(whyNotStarted(error, this.kind));
			onStart(problem);
			throw new RequestRejectedError(500, problem, {unstarted: true});
		}
	}

	async #take(conversation: string | undefined, signal: AbortSignal): Promise<Session> {
		if (conversation === undefined) return this.#takeNew(signal);
		const live = this.#wake(conversation);
		if (live) return live;
		// Two processes must not have one session open.
		for (const [closed, whose] of this.#closing) if (whose === conversation) await closed;
		try {
			const stored = this.settings.store.sessionOf(conversation);
			if (stored) return await this.#open(stored, signal);
		} catch (error) {
			if (signal.aborted || error instanceof LoginNeeded || error instanceof SessionInUse) throw error;
			this.settings.log(`A session could not be loaded: ${messageOf(error)}`);
			return this.#takeAnew(signal);
		}

		return this.#takeNew(signal);
	}

	/** Keeps the session for the conversation's next prompt. With no conversation, it is closed. */
	#giveBack(conversation: string | undefined, session: Session): void {
		this.#busy.delete(session);
		if (conversation === undefined || session.closed.aborted) this.#close(conversation, session);
		else this.#rest(conversation, session);
	}

	/** Closes the sessions that have no prompt running. */
	async closeIdle(): Promise<void> {
		await this.#warming?.catch(() => {});
		for (const conversation of this.#idle.keys()) this.#closeIdle(conversation);
	}

	/** Closes every session. Call it only once no prompt is running. */
	async closeAll(): Promise<void> {
		await this.#holds.whenFree();
		await this.closeIdle();
		await Promise.all(this.#closing.keys());
	}

	async #takeNew(signal: AbortSignal): Promise<Session> {
		return this.#wake(unused) ?? this.#open(undefined, signal);
	}

	async #takeAnew(signal: AbortSignal): Promise<Session> {
		return Object.assign(await this.#takeNew(signal), {isForgotten: true});
	}

	async #open(stored: StoredSession | undefined, signal: AbortSignal, {keepsReplay = false} = {}): Promise<Session> {
		await this.settings.beforeStart(signal);
		const launch = await this.settings.launcher.launch();
		for (const oldest of this.#idle.keys())
			if (this.#idle.size + this.#busy.size >= this.settings.maxLive) this.#closeIdle(oldest);
		const session = new Session(this.settings, launch);
		if (keepsReplay) session.replay = [];
		this.#busy.add(session);
		try {
			await session.open(stored, signal);
			if (!stored || !this.example) this.example = session;
			return session;
		} catch (error) {
			this.#busy.delete(session);
			if (error instanceof Recognised) return this.#open(stored, signal, {keepsReplay});
			if (!signal.aborted) session.logLastOutput();
			throw error;
		}
	}

	#rest(conversation: string, session: Session): void {
		this.#idle.set(conversation, {session, timer: setTimeout(() => this.#closeIdle(conversation), idleMs).unref()});
	}

	#wake(conversation: string): Session | undefined {
		// The session's process may have died while it was idle.
		if (this.#idle.get(conversation)?.session.closed.aborted) this.#closeIdle(conversation);
		const session = this.#removeIdle(conversation);
		if (session) this.#busy.add(session);
		return session;
	}

	#removeIdle(conversation: string): Session | undefined {
		const {session, timer} = this.#idle.get(conversation) ?? {};
		clearTimeout(timer);
		this.#idle.delete(conversation);
		return session;
	}

	#closeIdle(conversation: string): void {
		const session = this.#removeIdle(conversation);
		if (session) this.#close(conversation, session);
	}

	#close(conversation: string | undefined, session: Session): void {
		const closed: Promise<void> = session.close().then(() => void this.#closing.delete(closed));
		this.#closing.set(closed, conversation);
	}
}
