// What `run` and its background process say to each other over their socket, as one JSON object on each line.
import type {Socket} from 'node:net';
import {createInterface} from 'node:readline';
import type {ConnectOptions, Env} from '../../library/connection/options.js';
import {parseObject} from '../../library/protocol/json.js';
import type {ProgramCommand} from '../programs/find.js';

/**
 * Raise it with any change, here or on the private bus, that would part a console from a process of another release.
 * `status`, `stop` and `refused` must never change, so that any release can list and stop the work of any other.
 */
export const protocol = 1;

export const controllerPlace = {agent: 'controller', owner: 'run', name: 'project'};

export const controllerAddress = Object.values(controllerPlace).join('/');

/** An agent to put on the bus. */
export type AgentSpec = {
	readonly command: ProgramCommand;
	/** Where it works, with symbolic links resolved. */
	readonly folder: string;
	readonly mode?: string;
};

/** One agent of the background process. */
export type RunSession = AgentSpec & {
	readonly address: string;
	/** What a person types for it, such as `claude`. */
	readonly name: string;
	readonly state: 'idle' | 'working' | 'waiting';
	/** When that state began, in milliseconds since 1970. */
	readonly since: number;
	/** Why it last failed to start, with the remedy. */
	readonly problem?: string;
};

export type LogLine = {readonly at: number; readonly text: string};

export type Joining = {
	readonly agents: readonly AgentSpec[];
	/** Agents start with these variables from now on, so they must hold no secret of ours. */
	readonly env: Env;
	readonly notify?: string;
	/** A console takes the place of the one that is attached. Any other client displaces nobody. */
	readonly isConsole: boolean;
};

export type ClientMessage =
	| {readonly type: 'status' | 'stop'}
	| ({readonly type: 'join'; readonly protocol: number; readonly version: string} & Joining)
	| {readonly type: 'focus'; readonly address?: string}
	/** The process hangs up if it has work to go on with, and otherwise ends. */
	| {readonly type: 'leave'};

export type Status = {readonly folder: string; readonly pid: number; readonly sessions: readonly RunSession[]};

export type Welcome = {
	/** Holds the person's seed. */
	readonly login: ConnectOptions;
	readonly sessions: readonly RunSession[];
	/** Whether nobody has joined this process before. */
	readonly isFirst: boolean;
	/** Why agents that were asked for are not on the bus. */
	readonly problems: readonly string[];
	readonly log: readonly LogLine[];
};

export type ProcessMessage =
	| ({readonly type: 'status'} & Status)
	| ({readonly type: 'welcome'} & Welcome)
	| {readonly type: 'refused'; readonly text: string}
	| {readonly type: 'sessions'; readonly sessions: readonly RunSession[]}
	| ({readonly type: 'log'} & LogLine)
	/** Another console is attaching, or somebody has run `run --stop`. */
	| {readonly type: 'displaced' | 'stopped'};

/** One end of the socket. Only the user's own programs can reach it, so what arrives is taken as it is. */
export class Channel<In, Out> {
	readonly closed: Promise<void>;
	/** What has arrived, in order. It ends when the socket closes. */
	readonly #lines: AsyncIterator<string>;

	constructor(private readonly socket: Socket) {
		const lines = createInterface(socket.on('error', () => {})).on('error', () => {});
		this.#lines = lines[Symbol.asyncIterator]();
		this.closed = new Promise<void>(resolve => socket.once('close', resolve)).then(() => lines.close());
	}

	/** Gives nothing once the other end has gone. */
	async next(): Promise<In | undefined> {
		const {value} = await this.#lines.next().catch(() => ({value: undefined}));
		return value === undefined ? undefined : (parseObject(value) as In | undefined);
	}

	send(message: Out): void {
		if (this.socket.writable) this.socket.write(`${JSON.stringify(message)}\n`);
	}

	close(): void {
		this.socket.destroySoon();
	}
}

export type ToProcess = Channel<ProcessMessage, ClientMessage>;
export type ToClient = Channel<ClientMessage, ProcessMessage>;
