import {realpathSync} from 'node:fs';
import path from 'node:path';
import type {Connection} from '../../library/connection/connect.js';
import {maxPayloadOf} from '../../library/connection/delivery.js';
import {request} from '../../library/connection/messages.js';
import type {ResponseStream} from '../../library/host/response-stream.js';
import {sha256} from '../../library/identity/reply-digest.js';
import {Failure, messageOf, RequestRejectedError} from '../../library/protocol/failure.js';
import {formatAddress, subjectFor, toToken} from '../../library/protocol/subjects.js';
import {explaining} from '../files/problem.js';
import {safeName} from '../history/layout.js';
import {ownerOf} from '../inbox/registration.js';
import {Guard} from '../programs/guard.js';
import {type Listeners, type Prompt, ResponderService, type Served, type ServeSettings} from '../programs/service.js';
import {safeLine} from '../text/safe.js';
import {LoginNeeded} from './agent-process.js';
import type {AgentKind} from './agents/kind.js';
import {type Approvers, askingApprovers} from './approvers.js';
import {Budget} from './budget.js';
import {CodingAgent} from './coding-agent.js';
import {AgentControls} from './controls/controls.js';
import {Notes} from './controls/notes.js';
import {type AgentLaunch, Launcher, type LaunchSettings, promiseOf} from './launcher.js';
import {askingCaller} from './permission.js';
import type {Session} from './session.js';
import {Sessions} from './sessions.js';
import {Store} from './store.js';

/** However few prompts may run at once, this many conversations keep their processes. */
const leastLiveSessions = 4;
/** Only a retry sends a prompt again, and it comes soon. The agent keeps the whole conversation itself. */
const maxKeptReplyBytes = 512 * 1024;
const statusMs = 2000;

/** Looks after the folder that an agent works in. */
export type Workplace = {
	/** Is awaited before each of the agent's processes starts. */
	beforeStart(signal: AbortSignal): Promise<void>;
	/** Is given each prompt, and the way to have the agent answer it. */
	around(prompt: Prompt, answer: (prompt: Prompt) => Promise<void>): Promise<void>;
	onSpent(amount: number, currency: string): void;
	/** Resolves once all that follows the last turn is done. */
	stop(): Promise<void>;
};

export type CodingAgentSettings = ServeSettings &
	Omit<LaunchSettings, 'hasApprovers'> & {
		readonly allowsAlways?: boolean;
		readonly workplace?: Workplace;
		/** The most that it may spend in a day, in the currency that it reports. */
		readonly budget?: number;
		/** Who decides on the agent's requests, in place of each prompt's caller. */
		readonly approvers?: Approvers;
		/** Makes the description that callers see from what we can promise. */
		describe?(promise: string): string;
	};

export type HostedAgent = Served & {
	readonly kind: AgentKind;
	readonly folder: string;
	/** Starts a process unless one is running, and says what is in force in it. Throws why it cannot, with the remedy. */
	warmUp(options?: {signal?: AbortSignal; conversation?: string}): Promise<string[]>;
	/** Ends its idle processes. The next prompt starts one again. */
	rest(): void;
};

type AgentListeners = Listeners & {
	/** Hears each time that a process was had, or why not. With it, callers are told that remedy too. */
	onStart?(problem?: string): void;
};

type StartOptions = {
	/** Gives up the start. */
	readonly signal?: AbortSignal;
	/** Takes the address at once, and leaves the process to the first prompt or `warmUp`. */
	readonly isLazy?: boolean;
};

/** What a person may rely on, and what else they should know before they do. */
const termsOf = (launch: AgentLaunch, mode?: string): string =>
	[promiseOf(launch, mode), ...(launch.guarantee.notes ?? [])].join(' ');

const inForce = ({options: {mode}, launch, warning}: Session): string[] => [
	`Mode ${mode}: ${termsOf(launch, mode)}`,
	...launch.projectRuns,
	...(warning ? [warning] : []),
];

/** One person's key may change, so their conversation goes by its name alone. */
const byName = (conversation: string): string => safeName('named', conversation);

/** The next prompt of a conversation would reach either instance, and only one has the session. */
async function refuseShared(nc: Connection, place: {agent: string; owner: string; name: string}): Promise<void> {
	// If this login may not ask for status, we cannot tell, and take the address as free.
	const reply = await request(nc, subjectFor('status', place), {timeoutMs: statusMs}).catch(() => undefined);
	if (!reply || reply.isNoResponders) return;
	const problem = `An agent already runs at ${formatAddress(place)}, and a coding agent cannot share an address.`;
	throw new Failure('invalid', `${problem} Stop that one, or give another --name.`);
}

function whyNotStarted(error: unknown, {title, logIn}: AgentKind): unknown {
	if (error instanceof LoginNeeded) return new Failure('invalid', `${title} is not logged in. ${logIn}`);
	return error instanceof RequestRejectedError
		? new Failure('invalid', `Cannot start ${title}: ${error.message}.`)
		: error;
}

/** An address has only Latin letters and digits. */
const losesLetters = (name: string): boolean => /(?![a-z\d])[\p{L}\p{N}\p{So}]/iu.test(name.normalize('NFKD'));

/** A folder's name as the last token of an address. What that cannot spell is told apart by a hash. */
function tokenOf(folderName: string): string {
	const plain = toToken(folderName).slice(0, 56);
	if (!losesLetters(folderName)) return plain || 'root';
	return `${plain || 'folder'}-${sha256(folderName.normalize()).slice(0, 6)}`;
}

async function serveAgent(
	nc: Connection,
	settings: CodingAgentSettings,
	listeners: AgentListeners,
	options: StartOptions,
): Promise<HostedAgent> {
	const {log, onStart} = listeners;
	const {kind, mode, agent, concurrency, approvers, trusted, separatesSenders, answerWithinSeconds = 3600} = settings;
	const folder = explaining('work in', settings.folder, () => realpathSync.native(settings.folder));
	const owner = ownerOf(nc, settings, agent);
	const folderName = path.basename(folder);
	const {name = tokenOf(folderName)} = settings;
	const address = formatAddress({agent, owner, name});
	const hasApprovers = approvers !== undefined;
	const launcher = new Launcher({...settings, folder, hasApprovers});
	const store = new Store(address, folder, settings.env());
	// A task shares its project's choices. Unknown agents are told apart by their commands.
	const project = [kind.release ? kind.name : kind.command, settings.trustedAs ?? folder];
	const notes = new Notes(store.folder, project, settings.env(), log);
	const firstMode = mode ?? (separatesSenders ? undefined : notes.preferences().options.mode);
	const about =
		settings.describe?.(termsOf(await launcher.launch(), firstMode)) ??
		`${kind.release ? kind.title : 'A coding agent'}, served by agent-console`;
	const description = losesLetters(folderName) ? `${safeLine(folderName, 60)}: ${about}` : about;
	// Under `run`, each project has conversations of its own, and one process.
	const unlock = separatesSenders ? store.lock() : undefined;
	const budget = settings.budget === undefined ? undefined : new Budget(settings.budget, store, log);
	const guard = new Guard(settings.env(), log);
	const {workplace} = settings;
	const onSpent = (amount: number, currency: string): void => {
		budget?.add(amount);
		if (amount > 0) workplace?.onSpent(amount, currency);
	};

	const onFailed = (error: unknown): RequestRejectedError => {
		const problem = messageOf(whyNotStarted(error, launcher.kind));
		onStart?.(problem);
		return new RequestRejectedError(500, problem, {unstarted: true});
	};

	const sessions = new Sessions(
		{launcher, folder, guard, mode, log, onSpent, beforeStart: async signal => workplace?.beforeStart(signal)},
		store,
		Math.max(concurrency, leastLiveSessions),
		onStart && {onStarted: () => onStart(), onFailed},
	);
	const withinMs = answerWithinSeconds * 1000;
	const asker = approvers
		? askingApprovers(nc, {...approvers, address, trusted, knowsSenders: settings.allow.length > 0, withinMs, log})
		: askingCaller(nc, withinMs);
	const offersAlways = Boolean(settings.allowsAlways) && !hasApprovers;
	const conversationOf = ({conversation}: ResponseStream): string | undefined =>
		conversation && (separatesSenders ? conversation.id : byName(conversation.name));
	const controls = new AgentControls({
		sessions,
		store,
		notes,
		folder,
		mode,
		isOwner: !separatesSenders,
		conversationOf,
	});
	const responder = new CodingAgent({
		description,
		controls,
		sessions,
		store,
		budget,
		around: (prompt, answer) => (workplace ? workplace.around(prompt, answer) : answer(prompt)),
		conversationOf,
		turnSettings: () => ({folder, asker, offersAlways, withinMs, maxPayload: maxPayloadOf(nc)}),
		log,
		onStopped() {
			guard.close();
			unlock?.();
		},
	});
	const service = new ResponderService(
		{...settings, owner, name, session: name, maxKeptReplyBytes},
		responder,
		listeners,
	);
	const stopping = new AbortController();
	const warmUp = ({signal = stopping.signal, conversation}: {signal?: AbortSignal; conversation?: string} = {}) =>
		sessions
			.warmUp(AbortSignal.any([signal, stopping.signal]), conversation && byName(conversation))
			.then(inForce, error => {
				throw whyNotStarted(error, launcher.kind);
			});
	const stop = (): Promise<void> => {
		stopping.abort();
		return service.stop().then(() => workplace?.stop());
	};

	try {
		if (!options.isLazy) await warmUp(options);
		await refuseShared(nc, {agent, owner, name});
		return {...(await service.start(nc)), kind, folder, warmUp, rest: () => void sessions.closeIdle(), stop};
	} catch (error) {
		await stop();
		throw error;
	}
}

/** The coding agents of one process, on one connection. Nothing is printed: all news goes to each agent's listeners. */
export class AgentHost {
	readonly #agents = new Map<string, HostedAgent>();

	constructor(private readonly nc: Connection) {}

	/** Puts an agent on the bus. Unless it `isLazy`, it must first be seen to start in the mode that asks. */
	async start(
		settings: CodingAgentSettings,
		listeners: AgentListeners,
		options: StartOptions = {},
	): Promise<HostedAgent> {
		const served = await serveAgent(this.nc, settings, listeners, options);
		const stop = (): Promise<void> => {
			this.#agents.delete(served.address);
			return served.stop();
		};

		const agent = {...served, stop};
		this.#agents.set(agent.address, agent);
		return agent;
	}

	list(): HostedAgent[] {
		return [...this.#agents.values()];
	}

	/** Resolves once the agent, and all that it started, has ended. */
	async stop(address: string): Promise<void> {
		await this.#agents.get(address)?.stop();
	}

	async stopAll(): Promise<void> {
		await Promise.allSettled(this.list().map(agent => agent.stop()));
	}
}
