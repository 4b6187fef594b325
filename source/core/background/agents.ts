import type {Connection} from '../../library/connection/connect.js';
import {shown} from '../../library/connection/files.js';
import {messageOf} from '../../library/protocol/failure.js';
import {formatAddress} from '../../library/protocol/subjects.js';
import {kindOf} from '../coding-agents/agents/known.js';
import {type HostedAgent, serveAgent} from '../coding-agents/host.js';
import type {Project} from '../coding-agents/project.js';
import {ConversationNames} from '../history/conversation-names.js';
import type {Log} from '../programs/log.js';
import type {Prompt} from '../programs/service.js';
import {placeOf, TaskFiles} from '../tasks/task.js';
import {TaskWorkplace} from '../tasks/workplace.js';
import {TrustedKeys} from '../trust/trusted-keys.js';
import type {AgentSpec, RunSession} from './messages.js';

const answerWithinSeconds = 7 * 86_400;
/** How many of the agents that were prompted last keep their processes while they are idle. */
const maxKeptWarm = 3;
/** An agent that the focus only passes over is not started. */
const focusMs = 150;

export type AgentsListeners = {
	readonly log: Log;
	/** Something in `list()` may have changed. */
	onChange(): void;
	/** Hears of a prompt before its agent does. `answered` settles with the turn. */
	onPrompt(session: RunSession, prompt: Prompt, answered: Promise<void>): void;
};

type Entry = {readonly spec: AgentSpec; readonly hosted: HostedAgent; problem?: string};

function stateOf(hosted: HostedAgent): Pick<RunSession, 'state' | 'since'> {
	const {calls} = hosted.workload();
	const waiting = calls.find(({state}) => state === 'waiting');
	const forMs = (waiting ? waiting.silentMs : calls[0]?.ageMs) ?? 0;
	return {state: waiting ? 'waiting' : calls.length > 0 ? 'working' : 'idle', since: Date.now() - forMs};
}

/** The agents of one project. Each has its address at once, and a process only once it has the focus or a prompt. */
export class ProjectAgents {
	readonly #entries = new Map<string, Entry>();
	/** Addresses, with the one that was prompted last in front. */
	#prompted: string[] = [];
	#focused?: string;
	#focusing?: NodeJS.Timeout;

	constructor(
		private readonly nc: Connection,
		private readonly project: Project,
		/** The only key that may prompt. */
		private readonly personKey: string,
		private readonly listeners: AgentsListeners,
	) {}

	get isBusy(): boolean {
		return this.list().some(({state}) => state !== 'idle');
	}

	/** In the order in which they were added. */
	list(): RunSession[] {
		return [...this.#entries.values()].map(entry => this.#describe(entry));
	}

	/** Puts an agent on the bus. One that is there already stays, unless it is idle and was started in another way. */
	async add(spec: AgentSpec): Promise<RunSession> {
		const {project, personKey, listeners} = this;
		const {command, folder, mode} = spec;
		const kind = kindOf(command);
		const tasks = new TaskFiles(project);
		const task = tasks.at(folder);
		const place = task ? placeOf(task) : project.placeOf(kind, folder);
		const address = formatAddress(place);
		const known = this.#entries.get(address);
		const isSame = known?.spec.mode === mode && known?.spec.command.join('\0') === command.join('\0');
		if (known && (isSame || stateOf(known.hosted).state !== 'idle')) return this.#describe(known);
		await known?.hosted.stop();

		const label = folder === project.folder ? kind.title : `${kind.title} in ${shown(folder)}`;
		const log = (line: string): void => listeners.log(`${label}: ${line}`);
		const settings = {
			...place,
			kind,
			folder,
			mode,
			env: () => process.env,
			describe: (promise: string) => `${kind.title} works in ${shown(folder)}. ${promise}`,
			allow: [personKey],
			trusted: new TrustedKeys(undefined, [{name: 'you', key: personKey, comment: ''}]),
			concurrency: 1,
			answerWithinSeconds,
			allowsAlways: true,
			separatesSenders: false,
			...(task && {trustedAs: project.folder, workplace: new TaskWorkplace(tasks, task, log)}),
		};
		const events = {
			log,
			onLost: (error: unknown) => log(messageOf(error)),
			onPrompt: (prompt: Prompt, answered: Promise<void>) => this.#onPrompt(entry, prompt, answered),
			onStart: (problem?: string) => {
				if (problem !== undefined) log(problem);
				entry.problem = problem;
				listeners.onChange();
			},
		};
		const hosted = await serveAgent(this.nc, settings, events, {isLazy: true}).catch(error => {
			// Another `add` may have put one there meanwhile, and that one must still be stopped at the end.
			if (this.#entries.get(address) === known) this.#entries.delete(address);
			throw error;
		});
		const entry: Entry = {spec, hosted};
		this.#entries.set(address, entry);
		listeners.onChange();
		return this.#describe(entry);
	}

	/** Gives why each of them that could not be added was not. */
	async addAll(specs: readonly AgentSpec[]): Promise<string[]> {
		const problems: string[] = [];
		for (const spec of specs) await this.add(spec).catch(error => problems.push(messageOf(error)));
		return problems;
	}

	/** Resolves once the agent, and all that it started, has ended. False if there is none at this address. */
	async remove(address: string): Promise<boolean> {
		const entry = this.#entries.get(address);
		this.#entries.delete(address);
		await entry?.hosted.stop();
		this.listeners.onChange();
		return entry !== undefined;
	}

	/** Starts the agent that the person looks at, with its conversation, so that a prompt need not wait. */
	focus(address: string | undefined): void {
		this.#focused = address;
		clearTimeout(this.#focusing);
		this.#focusing = setTimeout(async () => {
			this.#restUnused();
			if (address === undefined) return;
			try {
				const conversation = new ConversationNames(this.project.historyFolder).nameOf(address);
				await this.#entries.get(address)?.hosted.warmUp({conversation});
			} catch {
				// `onStart` has heard why an agent did not start, and the next prompt tells of a name that cannot be read.
			}
		}, focusMs);
	}

	async stopAll(): Promise<void> {
		clearTimeout(this.#focusing);
		await Promise.allSettled([...this.#entries.values()].map(({hosted}) => hosted.stop()));
	}

	#describe({spec, hosted, problem}: Entry): RunSession {
		return {...spec, address: hosted.address, name: hosted.kind.name, ...stateOf(hosted), problem};
	}

	#onPrompt(entry: Entry, prompt: Prompt, answered: Promise<void>): void {
		const {address} = entry.hosted;
		this.#prompted = [address, ...this.#prompted.filter(each => each !== address)].slice(0, maxKeptWarm);
		this.listeners.onPrompt(this.#describe(entry), prompt, answered);
		void answered.catch(() => {}).then(() => this.#restUnused());
	}

	#restUnused(): void {
		for (const [address, {hosted}] of this.#entries) {
			if (address !== this.#focused && !this.#prompted.includes(address)) hosted.rest();
		}
	}
}
