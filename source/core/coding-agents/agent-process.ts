import {type ChildProcessWithoutNullStreams, spawn} from 'node:child_process';
import {setTimeout} from 'node:timers/promises';
import {
	type ClientConnection,
	type CreateElicitationRequest,
	type CreateElicitationResponse,
	client,
	RequestError,
	type RequestPermissionRequest,
	type RequestPermissionResponse,
	type SessionUpdate,
} from '@agentclientprotocol/sdk';
import type {Env} from '../../library/connection/options.js';
import {RequestRejectedError} from '../../library/protocol/failure.js';
import {isObject, type JsonObject} from '../../library/protocol/json.js';
import {codeOf} from '../files/problem.js';
import type {ProgramCommand} from '../programs/find.js';
import {endGroup} from '../programs/group.js';
import {type Guard, markName} from '../programs/guard.js';
import {groupsWithVariable} from '../programs/processes.js';
import {exitFailure} from '../programs/run.js';
import {messageStream} from './messages.js';
import {agentFailed} from './reply-check.js';

const keptOutputLength = 2000;
/** How long an agent's exit and the end of its stdout may lie apart. */
const exitMs = 1000;
export const loginRequired = -32000;
const notFound = -32002;
/** ACP's code for a spent quota, and HTTP's, which some agents pass on. */
const limitCodes = [-32003, 429];
/** For an agent that does not say when its limit ends. */
const usualRetrySeconds = 60;

type ProcessSettings = {
	readonly command: ProgramCommand;
	readonly folder: string;
	readonly env: Env;
	readonly guard: Guard;
};

export type AgentListeners = {
	onUpdate(sessionId: string, update: SessionUpdate): void;
	onPermission(request: RequestPermissionRequest, withdrawn: AbortSignal): Promise<RequestPermissionResponse>;
	onForm(request: CreateElicitationRequest, withdrawn: AbortSignal): Promise<CreateElicitationResponse>;
	/** No more is read from the agent until this resolves. */
	whenReady(): Promise<unknown> | undefined;
};

export class LoginNeeded extends RequestRejectedError {
	constructor() {
		super(500, 'the agent is not logged in');
	}
}

/** The agent no longer has the session, although it may have said that it had loaded it. */
export class SessionLost extends RequestRejectedError {}

/** Another program, such as the agent's own terminal, has the session open. */
export class SessionInUse extends RequestRejectedError {}

function failureOf({code, message, data}: RequestError): RequestRejectedError {
	if (code === loginRequired) return new LoginNeeded();
	const {details, message: more, resetsAt} = isObject(data) ? data : ({} as JsonObject);
	const words = [message, details, more].filter(text => text && typeof text === 'string').join(': ');
	const failure = agentFailed(words);
	if (code === notFound || /\b(?:session|thread) not found/i.test(words)) return new SessionLost(500, failure.message);
	if (/\bsession is in use/i.test(words)) return new SessionInUse(409, failure.message);
	if (!limitCodes.includes(code)) return failure;
	const resetsAtMs = typeof resetsAt === 'number' ? resetsAt * 1000 : Date.parse(`${resetsAt}`);
	const seconds = Math.max(1, Math.ceil((resetsAtMs - Date.now()) / 1000));
	return new RequestRejectedError(429, failure.message, {retry_after_s: seconds || usualRetrySeconds});
}

/** One running ACP agent, in a process group of its own. */
export class AgentProcess {
	/** The end of what it printed outside the protocol. It is for the operator, and never for a caller. */
	lastOutput = '';
	readonly #child: ChildProcessWithoutNullStreams;
	readonly #connection: ClientConnection;
	readonly #mark: string;
	readonly #exit: Promise<RequestRejectedError>;
	readonly #unwatch: () => void;
	#ending?: Promise<void>;

	constructor({command: [program, ...args], folder, env, guard}: ProcessSettings, listeners: AgentListeners) {
		this.#mark = guard.newMark();
		const child = spawn(program, args, {cwd: folder, env: {...env, [markName]: this.#mark}, detached: true});
		this.#child = child;
		this.#unwatch = guard.watch(child);
		this.#exit = new Promise(resolve => {
			child.on('exit', (code, signal) => resolve(exitFailure('the agent', code, signal)));
			child.on('error', error =>
				resolve(new RequestRejectedError(500, `the agent could not be started (${codeOf(error)})`)),
			);
		});
		const keep = (text: string): void => {
			this.lastOutput = (this.lastOutput + text).slice(-keptOutputLength);
		};

		child.stderr.setEncoding('utf8').on('data', keep);
		const onStrayLine = (line: string): void => keep(`${line}\n`);
		this.#connection = client({name: 'agent-console'})
			.onNotification('session/update', ({params}) => listeners.onUpdate(params.sessionId, params.update))
			.onRequest('session/request_permission', ({params, signal}) => listeners.onPermission(params, signal))
			.onRequest('elicitation/create', ({params, signal}) => listeners.onForm(params, signal))
			.connect(messageStream(child.stdin, child.stdout, {whenReady: listeners.whenReady, onStrayLine}));
		// A child of the agent may hold its stdout open after it has died.
		void this.#exit.then(async failure => {
			await setTimeout(exitMs, undefined, {ref: false});
			await this.end(failure);
		});
	}

	get agent() {
		return this.#connection.agent;
	}

	/** Aborted once the agent can take no more requests, for whatever reason. */
	get closed(): AbortSignal {
		return this.#connection.signal;
	}

	/** Why a request failed, as an error that a caller may be told. */
	async explain(error: unknown): Promise<unknown> {
		if (error instanceof RequestRejectedError) return error;
		if (error instanceof RequestError) return failureOf(error);
		if (!this.closed.aborted) return error;
		return Promise.race([this.#exit, setTimeout(exitMs, new RequestRejectedError(500, 'the agent closed its stdout'))]);
	}

	/** Open requests fail with `reason` at once. Resolves when the agent, and all that it started, has ended. */
	end(reason?: unknown): Promise<void> {
		this.#ending ??= Promise.resolve().then(() => this.#endProcesses());
		this.#connection.close(reason);
		return this.#ending;
	}

	async #endProcesses(): Promise<void> {
		const {pid, stdin, stdout, stderr} = this.#child;
		// Agents put each command in a group of its own, and may start one even as they are ended.
		const marked = (): number[] => groupsWithVariable(`${markName}=${this.#mark}`);
		if (pid !== undefined) await Promise.all([...new Set([pid, ...marked()])].map(endGroup));
		await Promise.all([...new Set(marked())].map(endGroup));
		this.#unwatch();
		for (const stream of [stdin, stdout, stderr]) stream.destroy();
	}
}
