import fs from 'node:fs';
import path from 'node:path';
import {formatAddress} from '../../library/protocol/subjects.js';
import {kindOf} from '../coding-agents/agents/known.js';
import type {Project} from '../coding-agents/project.js';
import {ifPresent, withLock} from '../files/disk.js';
import {readStored, writeStored} from '../files/stored-file.js';
import type {LineCounts} from '../git/changes.js';
import type {WorktreeRecord} from '../git/worktree.js';
import type {ProgramCommand} from '../programs/find.js';

/** An agent and its conversation, in a worktree of their own. */
export type Task = WorktreeRecord & {
	/** The start of its first prompt. */
	readonly title: string;
	readonly command: ProgramCommand;
	readonly mode?: string;
	/** The way from the worktree's top to where the agent works, as `run` was started in a subfolder. */
	readonly prefix: string;
	/** In milliseconds since 1970. Rivals, which were given the same prompt together, have the same. */
	readonly createdAt: number;
	/** What went wrong as the worktree was made, for its first turn to tell. */
	readonly warning?: string;
	readonly isSetUp?: boolean;
	/** As of its last snapshot. */
	readonly lines?: LineCounts;
	readonly cost?: {readonly amount: number; readonly currency: string};
};

const taskOwner = 'task';

export const isTaskAddress = (address: string): boolean => address.split('/')[1] === taskOwner;

export const placeOf = ({command, name}: Task) => ({agent: kindOf(command).agent, owner: taskOwner, name});

export const addressOf = (task: Task): string => formatAddress(placeOf(task));

export const workFolderOf = ({folder, prefix}: Task): string => path.resolve(folder, prefix);

const texts = ['name', 'folder', 'branch', 'origin', 'commonFolder', 'baseBranch', 'start', 'title', 'prefix'];

/** A project's tasks, one file each, which the console and the background process both read and write. */
export class TaskFiles {
	readonly #folder: string;
	readonly #setUpFile: string;

	constructor({historyFolder}: Project) {
		this.#folder = path.join(historyFolder, 'tasks');
		this.#setUpFile = path.join(historyFolder, 'setup.json');
	}

	/** Changes whenever a task does. */
	get revision(): bigint | undefined {
		return fs.statSync(this.#folder, {bigint: true, throwIfNoEntry: false})?.mtimeNs;
	}

	/** The command that runs in each new worktree, or an empty one. */
	get setUp(): string {
		return readStored(this.#setUpFile, ({command}) => (typeof command === 'string' ? command : undefined)) ?? '';
	}

	set setUp(command: string) {
		writeStored(this.#setUpFile, {command});
	}

	/** Oldest first. One file that cannot be read does not hide the others. */
	list(onProblem: (error: unknown) => void = () => {}): Task[] {
		const names = (ifPresent(() => fs.readdirSync(this.#folder)) ?? []).filter(name => name.endsWith('.json'));
		const tasks = names.sort().flatMap(name => {
			try {
				return this.get(path.basename(name, '.json')) ?? [];
			} catch (error) {
				onProblem(error);
				return [];
			}
		});
		return tasks.sort((a, b) => a.createdAt - b.createdAt);
	}

	get(name: string): Task | undefined {
		return readStored(this.#fileOf(name), fields =>
			texts.every(key => typeof fields[key] === 'string') && Array.isArray(fields.command)
				? (fields as Task)
				: undefined,
		);
	}

	/** The task whose agent works in this folder. */
	at(folder: string): Task | undefined {
		return this.list().find(task => workFolderOf(task) === folder);
	}

	add(task: Task): void {
		writeStored(this.#fileOf(task.name), task);
	}

	/** A task that has been removed stays so. */
	update(name: string, change: (task: Task) => Partial<Task>): void {
		withLock(this.#fileOf(name), () => {
			const task = this.get(name);
			if (task) this.add({...task, ...change(task)});
		});
	}

	remove(name: string): void {
		withLock(this.#fileOf(name), () => fs.rmSync(this.#fileOf(name), {force: true}));
	}

	#fileOf(name: string): string {
		return path.join(this.#folder, `${name}.json`);
	}
}
