import {isDeepStrictEqual} from 'node:util';
import type {ResponseStream} from '../../../library/host/response-stream.js';
import type {ConversationState} from '../../../library/protocol/controls.js';
import {RequestRejectedError} from '../../../library/protocol/failure.js';
import {safeName} from '../../history/layout.js';
import {shellWord} from '../../programs/shell-word.js';
import {safeLine} from '../../text/safe.js';
import {branchOf} from '../repository.js';
import type {Session} from '../session.js';
import type {Sessions} from '../sessions.js';
import type {Store, StoredSession} from '../store.js';
import {allowedCommands} from './allowed.js';
import {Choices} from './choices.js';
import {agentsOwn, type Earlier, merged} from './earlier.js';
import type {Filing, Notes} from './notes.js';
import {canSteer} from './steering.js';

type Parts = {
	readonly sessions: Sessions;
	readonly store: Store;
	readonly notes: Notes;
	readonly folder: string;
	/** Whether all who can prompt are the person who runs the agent, as under `run`. */
	readonly isOwner: boolean;
	readonly mode?: string;
};

/** Where the notes of senders go who do not sign. Nobody can list those. */
const unverified = 'unverified';

/** One person's key may change, so their conversation goes by its name alone. */
export const byName = (conversation: string): string => safeName('named', conversation);

/** The host's side of the extension `controls`, for one coding agent. */
export class AgentControls {
	readonly isOwner: boolean;
	readonly #choices: Choices;
	/** The owner's last listing, by which a conversation that began in the agent's terminal finds its session. */
	#listed: readonly Earlier[] = [];

	constructor(private readonly parts: Parts) {
		this.isOwner = parts.isOwner;
		this.#choices = new Choices(parts);
	}

	/** The ID under which a request's conversation is filed. It differs for each sender, unless they are the owner. */
	conversationOf({conversation}: ResponseStream): string | undefined {
		return conversation && (this.isOwner ? byName(conversation.name) : conversation.id);
	}

	/** Answers a request that is no prompt. */
	async answer(stream: ResponseStream): Promise<void> {
		const {sessions} = this.parts;
		const {request, set} = stream.controls;
		const conversation = this.conversationOf(stream);
		if (request === 'forget') return this.parts.notes.forget(this.#filingOf(stream));
		if (request === 'list') return stream.update({kind: 'conversations', conversations: await this.#list(stream)});
		if (request === 'release') return stream.update({kind: 'released', command: await this.#release(conversation)});
		if (set && conversation === undefined)
			throw new RequestRejectedError(400, 'an option needs a conversation or a prompt');
		if (set) await sessions.use(conversation, stream.signal, session => this.prepare(session, stream));
		if (!sessions.example) await stream.update({kind: 'state', ...this.#stateBeforeStart(stream)});
		// Any session shows what the agent offers, so looking starts a process only if there has never been one.
		const example = sessions.example ?? (await sessions.warmUp(stream.signal, conversation));
		const own = sessions.liveOf(conversation);
		await stream.update({kind: 'state', ...this.#stateOf(stream, own ?? example, own !== undefined)});
	}

	/** Sets a session's options for a request. Resolves with why any earlier choice no longer holds. */
	async prepare(session: Session, stream: ResponseStream): Promise<string[]> {
		const problems = await this.#choices.apply(session, this.#filingOf(stream), stream);
		if (stream.controls.set) this.note(session, stream);
		return problems;
	}

	/** Stores a conversation's options. With `prompt`, the words of one, it can be listed from now on. */
	note(session: Session, stream: ResponseStream, prompt?: string): void {
		const {notes} = this.parts;
		const filing = this.#filingOf(stream);
		const before = filing && notes.noteOf(filing);
		if (prompt !== undefined) session.facts.title ??= before?.title ?? safeLine(prompt, 100);
		if (!filing || !stream.conversation) return;
		const used = prompt !== undefined && {title: session.facts.title, updated: Date.now()};
		notes.keepNote(filing, {...before, ...used, name: stream.conversation.name, options: session.options.changed});
	}

	/** Gives a function that gives what has changed in a conversation's state since it was last called. */
	changesOf(session: Session, stream: ResponseStream): () => Partial<ConversationState> {
		let told: Record<string, unknown> = {};
		return () => {
			const state = this.#stateOf(stream, session, true);
			const changes = Object.entries(state).filter(([name, value]) => !isDeepStrictEqual(value, told[name]));
			told = state;
			return Object.fromEntries(changes);
		};
	}

	/** The session that a request to resume means. Another sender's has another ID, and so cannot be named. */
	toResume(stream: ResponseStream): {conversation: string; stored: StoredSession; title: string} {
		const conversation = this.conversationOf(stream);
		const listed = this.#listed.find(({name}) => name === stream.conversation?.name);
		const stored = conversation === undefined ? undefined : this.parts.store.sessionOf(conversation);
		const found = stored ?? (listed && {session: listed.session, cost: 0});
		const isAllowed = conversation !== undefined && this.#senderOf(stream) !== unverified;
		if (found && isAllowed) return {conversation, stored: found, title: listed?.title ?? '(no title)'};
		throw new RequestRejectedError(404, 'you have no such conversation to resume');
	}

	#senderOf({sender}: ResponseStream): string {
		if (this.isOwner) return 'owner';
		return sender.trust === 'verified' ? sender.id.user : unverified;
	}

	#filingOf(stream: ResponseStream): Filing | undefined {
		const id = this.conversationOf(stream);
		return id === undefined ? undefined : {sender: this.#senderOf(stream), id};
	}

	#stateBeforeStart(stream: ResponseStream): Partial<ConversationState> {
		const {sessions, folder} = this.parts;
		return {expected: this.#choices.expected(this.#filingOf(stream), sessions.kind), branch: branchOf(folder) ?? null};
	}

	#stateOf(stream: ResponseStream, session: Session, isOwn: boolean): ConversationState {
		const {amount, currency} = session.cost;
		const can = {
			steer: canSteer(session),
			list: this.#senderOf(stream) !== unverified,
			release: this.isOwner && session.kind.controls?.terminalCommand,
		};
		return {
			agent: session.kind.name,
			options: this.#choices.optionsOf(this.#filingOf(stream), session, isOwn),
			commands: allowedCommands(session, this.isOwner),
			can: Object.entries(can).flatMap(([name, isSo]) => (isSo ? name : [])),
			title: (isOwn && session.facts.title) || null,
			branch: branchOf(this.parts.folder) ?? null,
			context: isOwn ? session.facts.context : null,
			cost: isOwn && currency ? {amount, currency} : null,
		};
	}

	async #list(stream: ResponseStream): Promise<Omit<Earlier, 'session'>[]> {
		const {notes, store, sessions, folder} = this.parts;
		const sender = this.#senderOf(stream);
		if (sender === unverified)
			throw new RequestRejectedError(401, 'only a sender who signs can list their conversations');
		const ours = notes.notesOf(sender).flatMap(({id, name, title, updated}) => {
			const session = title && store.sessionOf(id)?.session;
			return title && session ? {name, title, updated, session} : [];
		});
		// The agent's own list has every sender's conversations in it.
		const live = this.isOwner && (await sessions.warmUp(stream.signal, this.conversationOf(stream)));
		const all = merged(ours, live ? await agentsOwn(live, folder) : []);
		if (this.isOwner) this.#listed = all;
		return all.map(({name, title, updated}) => ({name, title, updated}));
	}

	/** Our process lets go of the session, so that the two never write to it at once, and the next prompt reads it anew. */
	async #release(conversation: string | undefined): Promise<string> {
		const {sessions, store, folder} = this.parts;
		if (!this.isOwner)
			throw new RequestRejectedError(403, "only under run can a conversation go on in the agent's terminal");
		const commandFor = sessions.kind.controls?.terminalCommand;
		if (!commandFor)
			throw new RequestRejectedError(400, "we do not know how this agent's terminal continues a conversation");
		const stored = conversation === undefined ? undefined : store.sessionOf(conversation);
		if (!stored) throw new RequestRejectedError(404, 'this conversation has had no prompt yet');
		await sessions.release(stored.session);
		return `cd ${shellWord(folder)} && ${commandFor(stored.session).map(shellWord).join(' ')}`;
	}
}
