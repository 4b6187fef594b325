import {History} from '../../core/history/history.js';
import {inboxKey} from '../../core/history/records.js';
import type {Settings} from '../../library/connection/settings.js';
import type {Display} from '../transcript/part.js';
import {Broadcast} from './broadcast.js';
import {Bus} from './bus.js';
import {Fleet} from './fleet.js';
import {Focus, type Waiting} from './focus.js';
import type {HostSettings} from './host-settings.js';
import {Hosting} from './hosting.js';
import {Inbox} from './inbox.js';
import {limitMemory} from './memory.js';
import {Notices} from './notices.js';
import {PendingTarget} from './pending-target.js';
import {ReceivedFiles} from './received-files.js';
import type {Services} from './services.js';
import type {Thread} from './thread.js';

/** Past conversations that get a row at the start, although their agents may be gone. */
const recentRows = 20;
/** Until the first replies have had this long to arrive, the selection stays on whichever row is first. */
const openingMs = 400;

export type AppOptions = {
	readonly settings: Settings;
	readonly host: HostSettings;
	readonly keepsHistory: boolean;
	readonly target?: string;
	/** Names the bus in the header, in place of the context or the server. */
	readonly label?: string;
	changed(): void;
	alert(text: string): void;
	/** Host mode was wanted and cannot start. */
	onHostRefused(error: unknown): void;
};

/** All that the console knows. It lives outside React, which only draws it. */
export class App implements Services {
	readonly display: Display = {now: Date.now(), showsTools: false};
	readonly received = new ReceivedFiles();
	readonly notices: Notices;
	readonly history?: History;
	readonly bus: Bus;
	readonly fleet: Fleet;
	readonly inbox: Inbox;
	readonly hosting: Hosting;
	readonly broadcast: Broadcast;
	readonly focus: Focus;
	readonly label: string;
	/** Counts the person's keys and clicks, so that a slow action can tell whether they have moved on. */
	acts = 0;
	/** The target from the command line, until it is found or the person opens another conversation. */
	#awaited?: PendingTarget;
	#firstRowAt?: number;
	#isWatching = false;

	constructor(private readonly options: AppOptions) {
		const {settings, target} = options;
		this.label = options.label ?? settings.contextName ?? settings.servers[0]?.replace(/^nats:\/\//, '') ?? '';
		this.notices = new Notices(options.changed);
		const onProblem = (message: string): void => this.notices.raise('history', message);
		this.history = options.keepsHistory ? new History({...settings, onProblem}) : undefined;
		this.bus = new Bus(settings, this.notices, {
			onTracker: event => event.type !== 'problem' && this.fleet.take(event),
			onChange: () => this.#onBusChange(),
		});
		this.fleet = new Fleet(this);
		this.inbox = new Inbox(this);
		this.hosting = new Hosting(this, this.inbox, options.host);
		this.broadcast = new Broadcast(this, this.fleet);
		this.focus = new Focus(this.fleet, this.inbox);
		this.#awaited = target === undefined ? undefined : new PendingTarget(this, target);
		this.#restoreHistory();
		if (this.#awaited) this.focus.open(this.#awaited);
	}

	/** Queries and inbox requests alike, oldest first. */
	get waiting(): Waiting[] {
		const items: Waiting[] = this.inbox.waiting.map(thread => ({thread, since: thread.since}));
		for (const thread of this.fleet.conversations) {
			if (thread.isListening)
				for (const question of thread.questions) items.push({thread, question, since: question.since});
		}

		return items.sort((a, b) => a.since - b.since);
	}

	get streaming(): number {
		return [...this.fleet.conversations].filter(conversation => conversation.isBusy).length;
	}

	changed(): void {
		this.options.changed();
	}

	alert(text: string): void {
		this.options.alert(text);
	}

	/** Brings everything up to date for a paint. */
	settle(): void {
		const {fleet, focus} = this;
		this.display.now = Date.now();
		fleet.settle();
		if (focus.thread instanceof PendingTarget) this.#findTarget(focus.thread);
		else if (focus.pane === 'fleet') this.#selectFirstRow();
		else if (focus.scope === 'composer' && focus.conversation?.questions.length === 0)
			this.#giveUpTarget(focus.conversation);
		limitMemory(
			this.#threads().filter(({isListening}) => isListening),
			focus.thread,
		);
	}

	/** What is on screen has been read. */
	markSeen(): void {
		const {thread, conversation} = this.focus;
		if (thread) thread.isUnread = false;
		if (conversation) conversation.hasFailed = false;
	}

	/** The work of each second. */
	tick(now: number): void {
		this.notices.expire(now);
		this.inbox.tidy();
		this.hosting.announce();
		limitMemory(this.#threads(), this.focus.thread);
		if (this.bus.signing?.signs === false && this.bus.settings.identity) void this.bus.checkSigning();
	}

	startHosting(): void {
		this.hosting.isWanted = true;
		this.hosting.startIfReady().catch(this.options.onHostRefused);
	}

	/** Ends every stream without answering anything, and saves what was typed. */
	async close(): Promise<void> {
		this.focus.closeCard();
		this.broadcast.stopListening();
		for (const thread of this.#threads()) thread.stopListening();
		const stopped = this.hosting.stop();
		for (const thread of this.#threads()) thread.saveDraft();
		this.history?.close();
		await stopped;
		await this.bus.close();
	}

	#threads(): Thread[] {
		return [...this.fleet.conversations, ...this.inbox.requests, this.inbox.archive, this.broadcast];
	}

	#onBusChange(): void {
		const {fleet, bus} = this;
		fleet.onBusChange();
		if (this.hosting.isWanted) this.startHosting();
		if (bus.connection && !this.#isWatching) {
			this.#isWatching = true;
			bus.connection.tracker.watch(() => (fleet.selected ? [fleet.selected.address] : []));
			bus.connection.tracker.watch(() => fleet.inView.map(({address}) => address), {isUrgent: false});
		}

		this.changed();
	}

	#selectFirstRow(): void {
		const {fleet} = this;
		const now = performance.now();
		const first = fleet.listed.find(row => row.lead) ?? fleet.listed[0];
		if (first?.lead) this.#firstRowAt ??= now;
		const isOpening = this.acts === 0 && now - (this.#firstRowAt ?? now) < openingMs;
		if (!first || first === fleet.selected || (fleet.selected && !isOpening)) return;
		fleet.select(first);
		this.focus.toList('fleet');
	}

	#findTarget(awaited: PendingTarget): void {
		const agent = awaited.look();
		if (agent) {
			const row = this.fleet.row(agent.address);
			if (agent.prompt?.subject === awaited.target) row.namedSubject = awaited.target;
			const conversation = this.fleet.conversationOf(row);
			awaited.handOver(conversation);
			this.#awaited = undefined;
			this.focus.open(conversation);
		} else if (awaited.matches > 1 && this.acts === 0) {
			this.fleet.arrange({filter: awaited.target});
			this.focus.toList('fleet');
			this.notices.say(`${awaited.matches} agents match ${awaited.title}. Pick one.`);
		}
	}

	#giveUpTarget(instead: Thread): void {
		if (this.#awaited?.handOver(instead))
			this.notices.say(`What you typed for ${this.#awaited.title} is in this draft.`);
		this.#awaited = undefined;
	}

	#restoreHistory(): void {
		const {history, fleet} = this;
		for (const address of history?.recent(recentRows) ?? []) fleet.row(address);
		for (const [key, text] of history?.takeDrafts() ?? []) {
			const thread = this.#ownerOfDraft(key);
			if (thread && thread.key !== key) history?.saveDraft(key, '');
			thread?.restore({text, files: []});
		}
	}

	/** A draft for another target has none, and stays on disk until that target is named again. */
	#ownerOfDraft(key: string): Thread | undefined {
		if (key.includes('/')) return this.fleet.conversationOf(this.fleet.row(key));
		// Its request is over, so an unsent reply goes to the archive.
		if (key.startsWith(inboxKey)) return this.inbox.archive;
		return [this.broadcast, this.#awaited].find(thread => thread?.key === key);
	}
}
