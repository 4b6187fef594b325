import {once} from 'node:events';
import path from 'node:path';
import {encodeActivity} from '../../library/protocol/activity.js';
import {messageOf, RequestRejectedError} from '../../library/protocol/failure.js';
import {kindOf} from '../coding-agents/agents/known.js';
import type {Workplace} from '../coding-agents/coding-agent.js';
import {foldersUp} from '../coding-agents/repository.js';
import {ifReadable} from '../files/disk.js';
import {borrow, copyFromOrigin, includedFiles, newerFiles, setUpSubmodules} from '../git/furnishing.js';
import {isUndone, type Snapshot} from '../git/snapshots.js';
import {type State, Worktree} from '../git/worktree.js';
import type {Log} from '../programs/log.js';
import type {Prompt} from '../programs/service.js';
import {ShellCommand} from '../programs/shell-command.js';
import {type Task, type TaskFiles, workFolderOf} from './task.js';

const undone =
	'The user has undone changes since your last turn: the files are back as they were before it, or before an earlier one. Read a file again before you rely on it.';

/** Counts a task's changed lines for its row. */
export async function recount(files: TaskFiles, worktree: Worktree, given?: State): Promise<void> {
	const {base, tree} = given ?? (await worktree.state());
	const lines = await worktree.trees.lineCounts(base, tree);
	files.update(worktree.record.name, () => ({lines}));
}

function runToEnd(line: string, folder: string, signal: AbortSignal): Promise<ShellCommand> {
	signal.throwIfAborted();
	return new Promise(resolve => {
		const command: ShellCommand = new ShellCommand(line, folder, process.env, () => command.isOver && resolve(command));
		signal.addEventListener('abort', () => void command.stop());
	});
}

/** What happens around each turn of a task's agent: the set-up before its first, and a snapshot on either side. */
export class TaskWorkplace implements Workplace {
	readonly #hasBeenSetUp: Promise<void>;
	#onSetUp = (): void => {};
	#borrowing: Promise<unknown> = Promise.resolve();
	#finishing = Promise.resolve();
	#isUndone = false;

	constructor(
		private readonly files: TaskFiles,
		private task: Task,
		private readonly log: Log,
	) {
		this.#hasBeenSetUp = new Promise(resolve => {
			this.#onSetUp = resolve;
		});
		if (task.isSetUp) this.#onSetUp();
	}

	async beforeStart(signal: AbortSignal): Promise<void> {
		signal.throwIfAborted();
		await Promise.race([this.#hasBeenSetUp, once(signal, 'abort')]);
		signal.throwIfAborted();
		await this.#borrowSettings();
	}

	async around(prompt: Prompt, answer: (prompt: Prompt) => Promise<void>): Promise<void> {
		const {stream, signal} = prompt;
		const before = await this.#prepare(prompt).catch(error => {
			signal.throwIfAborted();
			throw new RequestRejectedError(500, messageOf(error), {unstarted: true});
		});
		// A command takes no further words, so the news of an undo waits for a prompt.
		const isTold = this.#isUndone && !stream.controls.command && !stream.controls.resume;
		try {
			await answer({...prompt, aside: isTold ? undone : undefined});
			if (isTold) this.#isUndone = false;
		} finally {
			this.#finishing = this.#finish(before).catch(error => this.log(`A turn has no snapshot. ${messageOf(error)}`));
		}
	}

	stop(): Promise<void> {
		return this.#finishing;
	}

	onSpent(amount: number, currency: string): void {
		// A full disk must not end the turn for the sake of a figure.
		ifReadable(() => this.#update(({cost}) => ({cost: {amount: (cost?.amount ?? 0) + amount, currency}})));
	}

	async #prepare(prompt: Prompt): Promise<Snapshot> {
		await this.#finishing;
		if (!this.task.isSetUp) await this.#setUp(prompt);
		await this.#borrowSettings();
		const before = await new Worktree(this.task).snapshot('before turn');
		this.#isUndone ||= isUndone(before.snapshots);
		return before;
	}

	/** A start and a turn may come together, and take turns here. */
	#borrowSettings(): Promise<unknown> {
		const update = async (): Promise<void> => {
			const borrowed = await borrow(new Worktree(this.task), await this.#settingsFiles());
			if (borrowed) this.#update(() => ({borrowed}));
		};

		this.#borrowing = this.#borrowing.then(update, update);
		return this.#borrowing;
	}

	/** The reply does not wait for this. If an undo or a merge comes first, its own snapshot holds the same files. */
	async #finish(before: Snapshot): Promise<void> {
		const worktree = new Worktree(this.task);
		const state = await worktree.state();
		if (await worktree.snapshots.addAfter(before.id, 'after turn', state)) await recount(this.files, worktree, state);
	}

	/** The agent's settings that a checkout does not bring, less those that it reads from the main checkout anyway. */
	async #settingsFiles(): Promise<string[]> {
		const {command, origin, prefix} = this.task;
		const {settings, hooks} = kindOf(command);
		const names = [settings?.projectFiles ?? [], settings?.inheritedFiles ?? []].flat().map(file => file.split('/')[0]);
		const paths = foldersUp(path.resolve(origin, prefix), origin).flatMap(folder =>
			[...new Set(names)].map(name => path.relative(origin, `${folder}/${name}`)),
		);
		const readThere = hooks?.projectFiles(workFolderOf(this.task)) ?? [];
		const files = await newerFiles(new Worktree(this.task), paths);
		return files.filter(file => !readThere.includes(path.join(origin, file)) && !file.includes('/node_modules/'));
	}

	async #setUp({stream, signal}: Prompt): Promise<void> {
		const worktree = new Worktree(this.task);
		const warn = (error: unknown): Promise<void> => stream.status(`notice: ${messageOf(error)}`);
		if (this.task.warning) await warn(this.task.warning);
		await setUpSubmodules(worktree).catch(warn);
		await copyFromOrigin(worktree, await includedFiles(worktree));
		const line = this.files.setUp;
		let ending = 'exit 0';
		if (line !== '') {
			await stream.status(encodeActivity({type: 'tool_use', id: 'setup', name: 'Setup', input: {command: line}}));
			const command = await runToEnd(line, workFolderOf(this.task), signal);
			ending = command.ending ?? '';
			const output = (command.isCut ? '[… the start is left out …]\n' : '') + command.output;
			await stream.status(encodeActivity({type: 'tool_result', id: 'setup', output, isError: ending !== 'exit 0'}));
		}

		signal.throwIfAborted();
		this.#update(() => ({isSetUp: true}));
		this.#onSetUp();
		if (ending !== 'exit 0')
			throw new Error(`The setup ended with ${ending}. Send the prompt again to go on without it`);
	}

	#update(change: (task: Task) => Partial<Task>): void {
		this.files.update(this.task.name, change);
		this.task = {...this.task, ...change(this.task)};
	}
}
