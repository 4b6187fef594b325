import {resolveSettings} from '../../library/connection/settings.js';
import {Failure} from '../../library/protocol/failure.js';
import type {Project} from '../coding-agents/project.js';
import type {KeptSettings} from '../kept/setting.js';
import type {AgentSpec, LogLine, RunSession, ToProcess, Welcome} from './messages.js';
import {request} from './requests.js';

export type Joined = Welcome & {readonly channel: ToProcess};

/** A process that dies this often within a minute is not started again. */
const maxRestarts = 3;

export const settingsOn = ({login}: Welcome): KeptSettings =>
	Object.assign(resolveSettings({name: 'agent-console', ...login}), {isPrivate: true});

export type AttachmentListeners = {
	onSessions?(): void;
	onLog?(line: LogLine): void;
	/** There is a new process, on another bus. `why` is for the person. */
	onRestarted?(why: string): void;
};

/** A console's hold on its project's background process, which it starts again if that ends. */
export class Attachment {
	readonly listeners: AttachmentListeners = {};
	/** Resolves when another console has taken over. Rejects if the process cannot be started again. */
	readonly displaced: Promise<void>;
	/** The address that has the focus, or is to have it when the console opens. */
	focused?: string;
	/** What the person chose for the agents at work, if they were asked. */
	parting?: 'leave them' | 'stop them';
	isDisplaced = false;
	#joined: Joined;
	#toldFocus?: string;
	#isLeaving = false;
	#restarts: number[] = [];

	constructor(
		readonly project: Project,
		joined: Joined,
		private readonly rejoin: (agents: readonly AgentSpec[]) => Promise<Joined>,
	) {
		this.#joined = joined;
		this.displaced = this.#listen();
	}

	/** How things stood on joining, except for `sessions`, which is kept up to date. */
	get welcome(): Welcome {
		return this.#joined;
	}

	get sessions(): readonly RunSession[] {
		return this.#joined.sessions;
	}

	focus(address: string | undefined): void {
		this.focused = address ?? this.focused;
		if (address !== this.#toldFocus) this.#joined.channel.send({type: 'focus', address});
		this.#toldFocus = address;
	}

	/** Lets go at once. The process goes on for as long as it has work. */
	close(): void {
		this.#isLeaving = true;
		this.#joined.channel.close();
	}

	/** Lets go as the person chose. If the process ends, this waits for that. */
	async leave(): Promise<void> {
		const {parting, project} = this;
		const {channel} = this.#joined;
		if (parting === 'leave them') return this.close();
		this.#isLeaving = true;
		await request(project.historyFolder, channel, {type: parting ? 'stop' : 'leave'});
	}

	async #listen(): Promise<void> {
		for (let wasStopped = false; ; ) {
			const message = await this.#joined.channel.next();
			if (this.#isLeaving) return new Promise(() => {});
			this.isDisplaced = message?.type === 'displaced';
			if (this.isDisplaced) return;
			if (message?.type === 'log') this.listeners.onLog?.(message);
			else if (message?.type === 'stopped') wasStopped = true;
			else if (message?.type === 'sessions') {
				this.#joined = {...this.#joined, sessions: message.sessions};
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

		this.#joined = await this.rejoin(this.sessions.map(({command, folder, mode}) => ({command, folder, mode})));
		this.#toldFocus = undefined;
		if (this.#isLeaving) return this.close();
		this.listeners.onRestarted?.(
			wasStopped
				? "run --stop has ended the agents' work."
				: 'The background process had died, with its agents, and has been started again.',
		);
	}
}
