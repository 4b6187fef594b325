import {mkdirSync} from 'node:fs';
import path from 'node:path';
import type {AgentSpec} from '../background/messages.js';
import {kindOf} from '../coding-agents/agents/known.js';
import {Launcher} from '../coding-agents/launcher.js';
import type {Project} from '../coding-agents/project.js';
import {dataFolder} from '../files/own-folders.js';
import {Git} from '../git/git.js';
import {makeWorktree, planWorktree} from '../git/making.js';
import {repositoryOf} from '../git/repository.js';
import {Worktree} from '../git/worktree.js';
import {safeName} from '../history/layout.js';
import {safeLine} from '../text/safe.js';
import {maskSeeds} from '../text/secrets.js';
import {type Task, TaskFiles, workFolderOf} from './task.js';

const maxNameLength = 28;
/** That of a commit's subject, which a title becomes. */
const maxTitleLength = 72;

/** The prompt's first words, which must suit a branch, a folder and an address. */
function nameFor(prompt: string): string {
	const words = maskSeeds(prompt.slice(0, 1000)).normalize('NFKD').replace(/\p{M}/gu, '').toLowerCase();
	const name = (words.match(/[a-z\d]+/g) ?? []).filter(word => !/^(?:a|an|the|please)$/.test(word)).join('-');
	return name.length > maxNameLength ? name.slice(0, maxNameLength + 1).replace(/-[^-]*$|.$/, '') : name || 'work';
}

function worktreesFolder(root: string): string {
	// A short path, since people and agents both have to read it.
	return path.join(dataFolder(process.env), 'tasks', safeName(path.basename(root), root).slice(0, -24));
}

/** Gives each agent a task for this prompt. Nothing is on disk until `makeTask`, but for a ref that holds the name. */
export async function planTasks(
	{folder}: Project,
	agents: readonly Pick<AgentSpec, 'command' | 'mode'>[],
	prompt: string,
): Promise<Task[]> {
	const repository = await repositoryOf(folder);
	const audience = {hasApprovers: false, separatesSenders: false};
	for (const {command} of agents)
		new Launcher({kind: kindOf(command), folder, env: () => process.env, ...audience}).check();
	const shared = {title: safeLine(prompt.trim().split('\n', 1)[0] ?? '', maxTitleLength), createdAt: Date.now()};
	const tasks: Task[] = [];
	for (const {command, mode} of agents) {
		const name = nameFor(prompt) + (agents.length > 1 ? `-${kindOf(command).name.slice(0, 20)}` : '');
		const record = await planWorktree(repository, worktreesFolder(repository.root), name);
		tasks.push({...record, ...shared, command, mode, prefix: repository.prefix});
	}

	return tasks;
}

export async function makeTask(project: Project, task: Task): Promise<void> {
	const warning = await makeWorktree(new Worktree(task));
	// The subfolder may hold no file that is committed.
	mkdirSync(workFolderOf(task), {recursive: true});
	new TaskFiles(project).add({...task, warning});
}

/** What to tell the person if the checkout has changes that a task does not start from. */
export async function whatStaysBehind({origin, baseBranch}: Task): Promise<string | undefined> {
	const changes = await new Git(origin).text(['status', '--porcelain', '--untracked-files=normal']);
	return changes ? `It starts from the last commit of ${baseBranch}. Your uncommitted changes stay behind.` : undefined;
}
