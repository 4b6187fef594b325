import {resolveSettings} from '../../library/connection/settings.js';
import {Failure} from '../../library/protocol/failure.js';
import {formatAddress} from '../../library/protocol/subjects.js';
import {kindOf} from '../coding-agents/agents/known.js';
import type {Project} from '../coding-agents/project.js';
import type {KeptSettings} from '../kept/setting.js';
import type {AgentSpec, LogLine, RunSession, ToProcess, Welcome} from './messages.js';
import {request} from './requests.js';

export type Joined = Welcome & {readonly channel: ToProcess};

/** A process that dies this often within a minute is not started again. */
const maxRestarts = 3;

/** With no welcome yet, these lead nowhere. */
export const settingsOn = (welcome?: Welcome): KeptSettings =>
	Object.assign(resolveSettings({name: 'agent-console', noContext: true, env: {}, ...welcome?.login}), {
		isPrivate: true,
	});

export type AttachmentListeners = {
	onSessions?(): void;
	onLog?(line: LogLine): void;
	/** The process that the console has been waiting for is there. */
	onJoined?(): void;
	/** What the console knows no longer holds, so it must start afresh. `why` is for the person. */
	onRejoined?(why?: string): void;
};

function expectedSession(project: Project, spec: AgentSpec): RunSession {
	const kind = kindOf(spec.command);
	const address = formatAddress(project.placeOf(kind, spec.folder));
	return {...spec, address, name: kind.name, state: 'idle', since: Date.now()};
}

/** A console's hold on its project's background process, which it starts again if that ends. */
export class Attachment {
	readonly listeners: AttachmentListeners = {};
	/** A console need not wait for this, unless another may be attached. */
	readonly joined: Promise<void>;
	/** Resolves when another console has taken over. Rejects if the process cannot be started. */
	readonly displaced: Promise<void>;
	/** How things stood on joining. */
	welcome?: Joined;
	/** Until the process has said, they are those that it is asked for. */
	sessions: readonly RunSession[];
	/** The address that has the focus, or is to have it when the console opens. */
	focused?: string;
	/** What the person chose for the agents at work, if they were asked. */
	parting?: 'leave them' | 'stop them';
	isDisplaced = false;
	#toldFocus?: string;
	#isLeaving = false;
	#restarts: number[] = [];

	constructor(
		readonly project: Project,
		agents: readonly AgentSpec[],
		private readonly join: (agents: readonly AgentSpec[]) => Promise<Joined>,
	) {
		this.sessions = agents.map(spec => expectedSession(project, spec));
		this.joined = this.#join(agents);
		this.displaced = this.joined.then(() => this.#listen());
		this.displaced.catch(() => {});
	}

	focus(address: string | undefined): void {
		this.focused = address ?? this.focused;
		if (address !== this.#toldFocus) this.welcome?.channel.send({type: 'focus', address});
		this.#toldFocus = address;
	}

	/** Lets go as the person chose. If the process ends, this waits for that. */
	async leave(): Promise<void> {
		const {parting, project} = this;
		this.#isLeaving = true;
		await this.joined;
		if (parting === 'leave them' || !this.welcome) return;
		await request(project.historyFolder, this.welcome.channel, {type: parting ? 'stop' : 'leave'});
	}

	async #join(agents: readonly AgentSpec[], why?: string): Promise<void> {
		const welcome = await this.join(agents);
		[this.welcome, this.sessions, this.#toldFocus] = [welcome, welcome.sessions, undefined];
		if (this.#isLeaving) return;
		// A console that started at the same moment may have had our history first.
		if (why === undefined && welcome.isFirst) this.listeners.onJoined?.();
		else this.listeners.onRejoined?.(why);
	}

	async #listen(): Promise<void> {
		for (let wasStopped = false; ; ) {
			const message = this.#isLeaving ? undefined : await this.welcome?.channel.next();
			if (this.#isLeaving) return new Promise(() => {});
			this.isDisplaced = message?.type === 'displaced';
			if (this.isDisplaced) return;
			if (message?.type === 'log') this.listeners.onLog?.(message);
			else if (message?.type === 'stopped') wasStopped = true;
			else if (message?.type === 'sessions') {
				this.sessions = message.sessions;
				this.listeners.onSessions?.();
			} else if (!message) {
				await this.#restart(wasStopped);
				wasStopped = false;
			}
		}
	}

	async #restart(wasStopped: boolean): Promise<void> {
		const now = performance.now();
		if (!wasStopped) this.#restarts = [...this.#restarts.filter(at => now - at < 60_000), now];
		if (this.#restarts.length > maxRestarts) {
			throw new Failure(
				'unreachable',
				'The background process keeps dying. To read why, start run again and see /log.',
			);
		}

		await this.#join(
			this.sessions.map(({command, folder, mode}) => ({command, folder, mode})),
			wasStopped
				? "run --stop has ended the agents' work."
				: 'The background process had died, with its agents, and has been started again.',
		);
	}
}
