import type {Attachment} from '../../core/background/attachment.js';
import {Bus} from '../../core/bus/bus.js';
import {ReceivedFiles} from '../../core/files/received.js';
import {ConversationNames} from '../../core/history/conversation-names.js';
import {History} from '../../core/history/history.js';
import {inboxKey} from '../../core/history/layout.js';
import type {HostSettings} from '../../core/inbox/host-settings.js';
import {Hosting} from '../../core/inbox/hosting.js';
import {Inbox} from '../../core/inbox/inbox.js';
import {whyNotAsked} from '../../core/inbox/registration.js';
import type {InboxRequest} from '../../core/inbox/request.js';
import type {TrustedKeys} from '../../core/trust/trusted-keys.js';
import type {Settings} from '../../library/connection/settings.js';
import {messageOf} from '../../library/protocol/failure.js';
import type {Display} from '../transcript/part.js';
import {limitMemory} from '../transcript/transcript.js';
import {Answering} from './answering.js';
import {Broadcast} from './broadcast.js';
import {busListener} from './bus-events.js';
import type {Conversation} from './conversation.js';
import {EarlierCalls} from './earlier-calls.js';
import {Fleet} from './fleet.js';
import {Focus, type Waiting} from './focus.js';
import {InboxList} from './inbox-list.js';
import {Notices} from './notices.js';
import {Opening} from './opening.js';
import {Pinned} from './pinned.js';
import {Polling} from './polling.js';
import {ProjectState} from './project.js';
import type {Services} from './services.js';
import type {Thread} from './thread.js';

/** Past conversations that get a row at the start, although their agents may be gone. */
const recentRows = 20;
const inboxFull = 'The inbox, or one sender’s share of it, is full. More get error 429.';

export type AppOptions = Pick<Services, 'changed' | 'alert' | 'announce'> & {
	readonly settings: Settings;
	readonly host: HostSettings;
	readonly trusted: TrustedKeys;
	readonly keepsHistory: boolean;
	readonly target?: string;
	/** Names the bus in the header, in place of the context or the server. */
	readonly label?: string;
	/** Set under `run`. */
	readonly attachment?: Attachment;
	onRequest?(request: InboxRequest): void;
	/** Host mode was wanted and cannot start. */
	onHostRefused(error: unknown): void;
};

/** All that the console knows. It lives outside React, which only draws it. */
export class App implements Services {
	readonly changed: Services['changed'];
	readonly alert: Services['alert'];
	readonly announce: Services['announce'];
	readonly display: Display;
	readonly trusted: TrustedKeys;
	readonly received = new ReceivedFiles();
	readonly notices: Notices;
	readonly history?: History;
	readonly conversationNames: ConversationNames;
	readonly bus: Bus;
	readonly fleet: Fleet;
	readonly pinned: Pinned;
	readonly polling: Polling = new Polling(this);
	readonly inbox: InboxList;
	readonly hosting: Hosting;
	readonly broadcast: Broadcast;
	readonly focus: Focus;
	readonly answering: Answering;
	readonly opening: Opening;
	readonly earlierCalls: EarlierCalls;
	readonly label: string;
	/** Set under `run`. */
	readonly project?: ProjectState;
	/** Counts the person's keys and clicks, so that a slow action can tell whether they have moved on. */
	acts = 0;
	isChatOnScreen = false;
	readonly #requests: Inbox;

	constructor(private readonly options: AppOptions) {
		const {settings, changed, attachment} = options;
		const notices = new Notices(changed);
		this.changed = changed;
		this.alert = options.alert;
		this.announce = options.announce;
		this.notices = notices;
		this.trusted = options.trusted;
		this.display = {
			now: Date.now(),
			showsTools: false,
			hidesProof: attachment !== undefined,
			whyOpen: id => this.earlierCalls.whyOpen(id),
			trusted: this.trusted,
			unrecorded: () => this.history?.unrecorded ?? [],
		};
		this.#loadTrustedKeys();
		this.label = options.label ?? settings.label;
		const onProblem = (message: string): void => notices.raise('history', message);
		const onSavedAgain = (): void => notices.resolve('history');
		const ofProject = attachment && {
			folder: attachment.project.historyFolder,
			isExclusive: true,
			onCallSettled: (id: string) => this.project?.purge(id),
		};
		this.history = options.keepsHistory ? new History({...settings, ...ofProject, onProblem, onSavedAgain}) : undefined;
		this.conversationNames = new ConversationNames(this.history?.folder);
		this.bus = new Bus(settings, busListener(this));
		this.fleet = new Fleet(this);
		this.earlierCalls = new EarlierCalls(this, this.fleet);
		this.pinned = new Pinned(this, this.fleet);
		this.inbox = new InboxList(this);
		this.#requests = new Inbox({
			onRequest: request => {
				this.inbox.add(request);
				options.onRequest?.(request);
			},
			onFull: () => notices.raise('inbox', inboxFull),
		});
		this.hosting = new Hosting(
			this.bus,
			this.#requests,
			options.host,
			{
				onChange: () => {
					const {address, signingKey = ''} = this.hosting;
					if (address) notices.resolve('host');
					const warning = address && whyNotAsked(this.trusted.latest, signingKey, address);
					if (warning) notices.raise('not asked', warning);
					changed();
				},
				onError: error => notices.raise('host', messageOf(error)),
				onRefused: key =>
					notices.raise(
						'refused',
						`Refused ${this.trusted.nameOf(key) ?? 'a sender'}, whom --allow does not list: ${key}`,
						30_000,
					),
			},
			this.history,
		);
		this.broadcast = new Broadcast(this, this.fleet);
		this.focus = new Focus(this.fleet, this.inbox);
		this.answering = new Answering(this.focus);
		this.opening = new Opening(this, options.target);
		this.project = attachment && new ProjectState(this, attachment, this.earlierCalls);
		this.#restoreHistory();
		this.project?.open();
	}

	/** The conversations with the agents of `run`. */
	get own(): readonly Conversation[] {
		return this.project?.own ?? [];
	}

	/** Whether the focus is on one of those. */
	get isWithOwn(): boolean {
		return this.own.some(each => each === this.focus.thread);
	}

	get threads(): Thread[] {
		const {broadcast, fleet, inbox, opening} = this;
		return [broadcast, ...fleet.conversations, ...inbox.threads, inbox.archive, opening.pending ?? []].flat();
	}

	/** Questions and inbox requests alike, oldest first. */
	get waiting(): Waiting[] {
		const items: Waiting[] = this.inbox.waiting.map(thread => ({thread, since: thread.request.since}));
		for (const thread of this.fleet.conversations) {
			if (thread.isListening) for (const card of thread.cards) items.push({thread, card, since: card.question.since});
		}

		return items.sort((a, b) => a.since - b.since);
	}

	get streaming(): number {
		return [...this.fleet.conversations].filter(conversation => conversation.needsConsole).length;
	}

	/** Whether something that counts seconds may be on screen. */
	get hasRunningClock(): boolean {
		const isListening = [...this.fleet.conversations].some(conversation => conversation.isListening);
		return (
			isListening || this.inbox.waiting.length > 0 || this.focus.isInOverview || this.focus.page?.prompts !== undefined
		);
	}

	/** Takes in what has happened since the last frame, so that drawing has only to read. */
	update(): void {
		const inView = this.focus.thread?.transcript;
		this.display.now = Date.now();
		this.fleet.settle();
		this.pinned.check();
		this.opening.selectFirstRow();
		this.project?.attachment.focus(this.focus.conversation?.address);
		this.#refreshControls();
		this.polling.step(performance.now());
		if (this.notices.has('inbox') && !this.#requests.isFull) this.notices.resolve('inbox');
		const growing = [...this.fleet.conversations].filter(each => each.isListening || each === this.focus.thread);
		limitMemory(
			growing.map(({transcript}) => transcript),
			inView,
		);
		// The conversations of `run` may be drawn beside the one that has the focus, so load them too.
		for (const {transcript} of this.own) if (!transcript.isEmpty && transcript.turns.length === 0) transcript.open();
		this.answering.openNext();
	}

	/** Clears the unread and failed marks of the thread that is on screen. */
	markSeen(): void {
		const {thread, conversation} = this.focus;
		if (thread) thread.isUnread = false;
		if (conversation) conversation.hasFailed = false;
	}

	/** Does the periodic work. It is called once a second. */
	tick(now: number): void {
		this.notices.expire(now);
		this.inbox.tidy();
		this.project?.tasks.refresh();
		this.earlierCalls.look(now);
		this.#loadTrustedKeys();
		this.pinned.load();
		this.fleet.resort();
		this.hosting.announce();
		const transcripts = [...this.fleet.conversations, this.inbox.archive].map(({transcript}) => transcript);
		limitMemory(transcripts, this.focus.thread?.transcript);
		if (this.bus.signing?.signs === false && this.bus.settings.identity) void this.bus.checkSigning();
	}

	startHosting(): void {
		this.hosting.isWanted = true;
		this.hosting.startIfReady().catch(this.options.onHostRefused);
	}

	/** Ends every stream without answering anything, and saves what was typed. */
	async close(): Promise<void> {
		const {fleet, inbox, broadcast, threads} = this;
		this.focus.closeCard();
		broadcast.dropPending();
		for (const conversation of fleet.conversations) conversation.stopListening();
		for (const request of inbox.unconfirmed) request.giveUp();
		const stopped = this.hosting.stop();
		for (const {draft} of threads) draft.save();
		this.history?.close();
		await stopped;
		await this.bus.close();
	}

	/** Only of the agent that the person is with, so that a walk through the fleet asks nobody anything. */
	#refreshControls(): void {
		const {conversation, row, isInChat, overlay} = this.focus;
		const agent = isInChat && this.bus.isUp && row?.agent;
		if (agent) conversation?.controls.keepFresh(agent, this.acts, {isInPalette: overlay?.type === 'palette'});
	}

	#loadTrustedKeys(): void {
		const before = this.trusted.entries;
		try {
			if (this.trusted.load().entries !== before) this.notices.resolve('trust');
		} catch (error) {
			this.notices.raise('trust', `${messageOf(error)} No key is trusted until that is mended.`);
		}
	}

	#restoreHistory(): void {
		const {history, fleet} = this;
		for (const address of history?.recent(recentRows) ?? [])
			if (!this.project?.tasks.isRemoved(address)) fleet.row(address);
		for (const [key, text] of history?.takeDrafts() ?? []) {
			const draft = this.#ownerOfDraft(key)?.draft;
			if (draft && draft.key !== key) history?.saveDraft(key, '');
			draft?.restore({text});
		}
	}

	/** A draft for another target has none, and stays on disk until that target is named again. */
	#ownerOfDraft(key: string): Thread | undefined {
		if (key.includes('/')) return this.fleet.conversationAt(key);
		// Its request is over, so an unsent reply goes to the archive.
		if (key.startsWith(inboxKey)) return this.inbox.archive;
		return [this.broadcast, this.opening.pending].find(thread => thread?.draft.key === key);
	}
}
