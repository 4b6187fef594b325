import {setTimeout as sleep} from 'node:timers/promises';
import {type Attachment, settingsOn} from '../../core/background/attachment.js';
import {controllerAddress, type RunSession} from '../../core/background/messages.js';
import type {BusConnection} from '../../core/bus/bus.js';
import {keptNames} from '../../core/kept/setting.js';
import {TaskFiles} from '../../core/tasks/task.js';
import {listen} from '../../library/connection/messages.js';
import {messageOf} from '../../library/protocol/failure.js';
import type {Conversation} from './conversation.js';
import type {EarlierCalls} from './earlier-calls.js';
import type {Fleet} from './fleet.js';
import type {Focus} from './focus.js';
import {Mention} from './mention.js';
import type {OverlayPage} from './overlay.js';
import type {Services} from './services.js';
import {Tasks} from './tasks.js';

/** How long a prompt waits for the console to find its agent, and how often it looks. */
const [findingMs, lookMs] = [30_000, 10];
/** How long the console says why an agent was left out. Its log keeps that. */
const leftOutMs = 30_000;

const unfinished = () => import('../../core/kept/unfinished.js');

/** What the console knows under `run`: the agents of the project's background process. */
export class ProjectState {
	/** The conversations with those agents, in the order in which they were added, and then those of the tasks. */
	own: readonly Conversation[] = [];
	readonly tasks: Tasks;
	/** The person has chosen to let agents work in one folder at once. */
	sharesFolder = false;
	readonly mention: Mention;
	/** The page of the last shell command, which a question may have taken the person from. */
	lastCommand?: OverlayPage;

	constructor(
		private readonly app: Services & {readonly fleet: Fleet; readonly focus: Focus},
		readonly attachment: Attachment,
		private readonly earlierCalls: EarlierCalls,
	) {
		const {notices} = app;
		this.mention = new Mention(app);
		this.tasks = new Tasks(app, this, new TaskFiles(attachment.project), () => this.#listOwn());
		attachment.listeners.onLog = ({text, at}) => notices.record(text, at);
		attachment.listeners.onSessions = () => this.#onSessions();
		this.#takeWelcome();
	}

	get folder(): string {
		return this.attachment.project.folder;
	}

	get sessions(): readonly RunSession[] {
		return this.attachment.sessions;
	}

	/** Whether an agent works or waits. The process tells of that a moment later than a reply does. */
	get isAtWork(): boolean {
		return this.own.some(each => this.isAtWorkIn(each)) || this.earlierCalls.addresses.length > 0;
	}

	/** A reply that has stalled, or that is still to be taken up, may have an agent at work behind it too. */
	isAtWorkIn({address, isBusy, isListening}: Conversation): boolean {
		return isBusy || isListening || this.earlierCalls.addresses.includes(address);
	}

	sessionOf(address: string): RunSession | undefined {
		return this.sessions.find(session => session.address === address);
	}

	isOwn(address: string): boolean {
		return this.own.some(each => each.address === address);
	}

	/** Opens the agent that was named, or else the one that has most for the person. */
	open(): void {
		const {fleet, focus} = this.app;
		const waiting = this.sessions.find(({state}) => state === 'waiting');
		const address =
			this.attachment.focused ?? waiting?.address ?? this.earlierCalls.addresses[0] ?? this.own[0]?.address;
		if (address !== undefined) focus.open(fleet.conversationAt(address));
	}

	tellLeftOut(problems: readonly string[]): void {
		for (const problem of problems) this.app.notices.raise(problem, problem, leftOutMs);
	}

	/** For a console that opened before its process was there. */
	connect(): void {
		const {bus} = this.app;
		bus.settings = settingsOn(this.attachment.welcome);
		this.#takeWelcome();
		void bus.open();
	}

	/** A command may send a prompt too, and the stream is the only place where that shows. */
	watch({nc}: BusConnection): void {
		// Every prompt needs this, and an upgrade may have replaced our files by the first.
		void import('../../core/kept/calls.js');
		listen(nc, `${keptNames(this.app.bus.settings).prefix}.*.call`, () => this.earlierCalls.searchAgain());
		void this.tasks.spawnAll();
	}

	/** Resolves once a prompt can go to this address, or it is clear that it cannot. */
	async whenFound(address: string): Promise<void> {
		const {bus} = this.app;
		await this.tasks.spawn(address);
		const isExpected = (): boolean => address === controllerAddress || this.isOwn(address);
		const isAwaited = (): boolean =>
			bus.status !== 'reconnecting' && isExpected() && !bus.connection?.tracker.at(address)[0];
		for (let waitedMs = 0; isAwaited() && waitedMs < findingMs; waitedMs += lookMs) await sleep(lookMs);
	}

	/** Deletes a call from the stream, since history has it. If that fails, the next console finds it there and does. */
	purge(id: string): void {
		const {bus} = this.app;
		unfinished()
			.then(({purgeCall}) => purgeCall(bus.require().nc, bus.settings, id))
			.catch(() => {});
	}

	purgeAll(address: string): void {
		const {bus, notices} = this.app;
		unfinished()
			.then(({purgeCallsTo}) => purgeCallsTo(bus.require().nc, bus.settings, address))
			.catch(error => notices.raise('clear', `Some of that may still be on disk. ${messageOf(error)}`));
	}

	#takeWelcome(): void {
		const {notices} = this.app;
		const {log = [], problems = []} = this.attachment.welcome ?? {};
		for (const {text, at} of log) notices.record(text, at);
		this.tellLeftOut(problems);
		this.#onSessions();
	}

	#onSessions(): void {
		const {notices} = this.app;
		for (const {address} of this.own) if (!this.sessionOf(address)?.problem) notices.resolve(`start ${address}`);
		for (const {address, problem} of this.sessions) if (problem) notices.raise(`start ${address}`, problem);
		this.tasks.refresh();
		this.#listOwn();
	}

	#listOwn(): void {
		const {fleet} = this.app;
		const {tasks} = this;
		const agents = this.sessions
			.map(({address}) => address)
			.filter(each => !tasks.all.has(each) && !tasks.isRemoved(each));
		this.own = [...agents, ...tasks.all.keys()].map(address => fleet.conversationAt(address));
		fleet.listLast([...tasks.all.keys()]);
		this.app.changed();
	}
}
