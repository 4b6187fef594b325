import type {Session} from './session.js';

type Hold = {
	readonly session: Promise<Session>;
	/** Aborted once nobody wants the session any more, which gives up its start. */
	readonly unwanted: AbortController;
	/** One entry for each who holds it, which settles when they let go. */
	readonly users: Map<AbortSignal, Promise<unknown>>;
	opened?: Session;
};

type Use<T> = {
	readonly signal: AbortSignal;
	take(signal: AbortSignal): Promise<Session>;
	work(session: Session): Promise<T>;
};

/** Lets a prompt, and the requests about its conversation, use one session at the same time. */
export class Holds {
	readonly #holds = new Map<string | symbol, Hold>();

	constructor(private readonly giveBack: (conversation: string | undefined, session: Session) => void) {}

	sessionOf(conversation: string): Session | undefined {
		return this.#holds.get(conversation)?.opened;
	}

	/** Resolves once nobody holds this conversation's session, or with no conversation, any session. */
	async whenFree(conversation?: string): Promise<void> {
		const held = (): Hold | undefined =>
			conversation === undefined ? [...this.#holds.values()][0] : this.#holds.get(conversation);
		for (let hold = held(); hold; hold = held()) await Promise.allSettled(hold.users.values());
	}

	/** The first to come takes the session, and the last to leave gives it back. */
	async use<T>(conversation: string | undefined, {signal, take, work}: Use<T>): Promise<T> {
		const key = conversation ?? Symbol();
		const last = this.#holds.get(key);
		if (last?.unwanted.signal.aborted || last?.opened?.closed.aborted) await this.whenFree(conversation);
		signal.throwIfAborted();
		const unwanted = new AbortController();
		const hold: Hold = this.#holds.get(key) ?? {session: take(unwanted.signal), unwanted, users: new Map()};
		this.#holds.set(key, hold);
		const onAbort = (): void => {
			if ([...hold.users.keys()].every(({aborted}) => aborted)) hold.unwanted.abort(signal.reason);
		};

		const done = hold.session
			.then(session => {
				hold.opened = session;
				return work(session);
			})
			.finally(() => {
				signal.removeEventListener('abort', onAbort);
				hold.users.delete(signal);
				if (hold.users.size > 0) return;
				this.#holds.delete(key);
				if (hold.opened) this.giveBack(conversation, hold.opened);
			});
		signal.addEventListener('abort', onAbort);
		hold.users.set(signal, done);
		return done;
	}
}
