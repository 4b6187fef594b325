import {controllerAddress} from '../../core/background/messages.js';
import {spawnSession, stopSession} from '../../core/bus/controller.js';
import {kindOf} from '../../core/coding-agents/agents/known.js';
import {addressOf, isTaskAddress, type Task, type TaskFiles, workFolderOf} from '../../core/tasks/task.js';
import type {Agent} from '../../library/protocol/agent.js';
import {Failure, messageOf} from '../../library/protocol/failure.js';
import type {Services} from './services.js';

/** The project's tasks, by address. Their files say which there are, and the controller is asked for their agents. */
export class Tasks {
	/** Oldest first. */
	all = new Map<string, Task>();
	/** Why a task's agent is not on the bus. */
	readonly problems = new Map<string, string>();
	/** Those whose worktrees are still being made. */
	readonly #unmade = new Set<Task>();
	readonly #work = new Map<string, {readonly word: string; readonly done: Promise<unknown>}>();
	#revision?: bigint;

	constructor(
		private readonly app: Services,
		private readonly project: Pick<NonNullable<Services['project']>, 'sessionOf' | 'whenFound'>,
		readonly files: TaskFiles,
		private readonly onChange: () => void,
	) {
		this.#read();
	}

	/** Whether this is the address of a task that has been removed. History outlives it. */
	isRemoved(address: string): boolean {
		return isTaskAddress(address) && !this.all.has(address);
	}

	/** The tasks that were given the same prompt together with this one, and itself. */
	rivalsOf({createdAt}: Task): Task[] {
		return [...this.all.values()].filter(each => each.createdAt === createdAt);
	}

	/** What the console is doing to a task, such as `merging`. */
	workOn(address: string): string | undefined {
		return this.#work.get(address)?.word;
	}

	refresh({isForced = false} = {}): void {
		if (!isForced && this.files.revision === this.#revision) return;
		this.#read();
		this.onChange();
	}

	/** Lists a task at once, so that it takes typing while `made` is under way. */
	async add(task: Task, made: Promise<void>): Promise<void> {
		this.#unmade.add(task);
		this.refresh({isForced: true});
		await this.during(task, 'starting', () => made.finally(() => this.#unmade.delete(task)));
	}

	/** Does something to a task's files. A prompt that is sent meanwhile waits for it. */
	async during<T>(task: Task, word: string, work: () => Promise<T>): Promise<T> {
		const address = addressOf(task);
		const done = work();
		this.#work.set(address, {word, done});
		this.app.changed();
		try {
			return await done;
		} finally {
			this.#work.delete(address);
			this.refresh({isForced: true});
		}
	}

	/** Puts a task's agent on the bus, unless it is there. That starts no process. */
	async spawn(address: string): Promise<void> {
		await this.#work.get(address)?.done;
		const task = this.all.get(address);
		if (!task || this.project.sessionOf(address)) return;
		try {
			const settings = {agent: kindOf(task.command).name, cwd: workFolderOf(task)};
			const controller = await this.#controller();
			await spawnSession(this.app.bus.require().nc, controller, settings);
			this.problems.delete(address);
		} catch (error) {
			this.problems.set(address, messageOf(error));
			throw error;
		} finally {
			this.app.changed();
		}
	}

	/** A failure shows on the task's row, and the next prompt tries again. */
	async spawnAll(): Promise<void> {
		for (const address of this.all.keys()) await this.spawn(address).catch(() => {});
	}

	/** Resolves once the task's agent, and all that it started, has ended. */
	async stop(task: Task): Promise<void> {
		const address = addressOf(task);
		if (this.project.sessionOf(address))
			await stopSession(this.app.bus.require().nc, await this.#controller(), address);
	}

	async #controller(): Promise<Agent> {
		await this.project.whenFound(controllerAddress);
		const [found] = this.app.bus.require().tracker.at(controllerAddress);
		if (!found) throw new Failure('unreachable', 'The background process does not answer. See /log.');
		return found.agent;
	}

	#read(): void {
		this.#revision = this.files.revision;
		const stored = this.files.list(error => this.app.notices.raise('tasks', messageOf(error)));
		this.all = new Map([...stored, ...this.#unmade].map(task => [addressOf(task), task]));
	}
}
