import {
	type InitializeResponse,
	type NewSessionRequest,
	type NewSessionResponse,
	PROTOCOL_VERSION,
	RequestError,
} from '@agentclientprotocol/sdk';
import {RequestRejectedError} from '../../library/protocol/failure.js';
import {safeLine} from '../text/safe.js';
import {type AgentProcess, LoginNeeded, loginRequired} from './agent-process.js';
import type {Offer} from './controls/offer.js';
import type {AgentLaunch, Launcher} from './launcher.js';

/** The program has turned out to be an agent that we know, and must start again under that agent's rules. */
export class Recognised extends RequestRejectedError {
	constructor() {
		super(500, 'the agent must start again');
	}
}

/** The requests that take an agent's new process as far as an open session. */
export class Handshake {
	/** What the agent has said of itself. */
	info?: InitializeResponse;

	constructor(
		private readonly process: AgentProcess,
		private readonly launch: AgentLaunch,
		private readonly launcher: Launcher,
	) {}

	get warning(): string | undefined {
		const {release, title} = this.launch.kind;
		const version = this.info?.agentInfo?.version;
		if (!release || !version || version === release.version) return undefined;
		const which = `${release.package} is version ${safeLine(version, 40)}, and only ${release.version} is tested`;
		return `${which}, so ${title} may do more unasked than is said here.`;
	}

	async initialize(): Promise<void> {
		const {agent} = this.process;
		const {launcher} = this;
		const clientCapabilities = {session: {notices: {}}, elicitation: {form: {}}};
		const info: InitializeResponse = await agent.request('initialize', {
			protocolVersion: PROTOCOL_VERSION,
			clientCapabilities,
		});
		if (info.protocolVersion !== PROTOCOL_VERSION) {
			throw new RequestRejectedError(500, `the agent does not speak version ${PROTOCOL_VERSION} of ACP`);
		}

		this.info = info;
		launcher.recognise(info.agentInfo?.name);
		if (launcher.kind !== this.launch.kind) throw new Recognised();
		// An agent may open a session without a login, and fail only at the first prompt.
		const status = info.agentCapabilities?.auth?.status && (await agent.request('auth/status', {}).catch(() => {}));
		if (status?.state === 'unauthenticated') throw new LoginNeeded();
	}

	/** Some agents have all that they need to log in, and still wait to be told to. Throws `error` if this is no such case. */
	async logIn(error: unknown): Promise<void> {
		const {kind, env, folder} = this.launch;
		const isNeeded = error instanceof RequestError && error.code === loginRequired;
		const methodId = isNeeded && kind.loginMethod?.(this.info?.authMethods ?? [], env, folder);
		if (!methodId) throw error;
		await this.process.agent.request('authenticate', {methodId}).catch(() => Promise.reject(error));
	}

	newSession(): Promise<NewSessionResponse> {
		return this.process.agent.request('session/new', this.#place);
	}

	loadSession(sessionId: string): Promise<Offer> {
		const {loadSession, sessionCapabilities} = this.info?.agentCapabilities ?? {};
		if (!loadSession && !sessionCapabilities?.resume) throw new RequestRejectedError(500, 'the agent cannot load one');
		return this.process.agent.request(loadSession ? 'session/load' : 'session/resume', {...this.#place, sessionId});
	}

	get #place(): NewSessionRequest {
		return {cwd: this.launch.folder, mcpServers: [], _meta: this.launch.sessionMeta};
	}
}
