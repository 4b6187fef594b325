import path from 'node:path';
import {someOf} from '../../core/git/changes.js';
import {lostByRemoval, removeWorktree} from '../../core/git/removing.js';
import {Worktree} from '../../core/git/worktree.js';
import {shellWord} from '../../core/programs/shell-word.js';
import {addressOf, type Task} from '../../core/tasks/task.js';
import {recount} from '../../core/tasks/workplace.js';
import {safeLine} from '../../core/text/safe.js';
import {count} from '../../core/text/words.js';
import {homeOf} from '../../library/connection/files.js';
import type {App} from '../state/app.js';
import {type Chosen, unlessMovedOn} from './chosen.js';

/** How long a command that brings work back stays under the header. The log keeps it. */
const commandMs = 60_000;

/** It replaces what was told of the task before, whose command may no longer work. */
const tell = ({notices}: App, {name}: Task, text: string): void => notices.raise(`task ${name}`, text, commandMs);

export const short = (id: string): string => id.slice(0, 10);

function asTyped(folder: string): string {
	const home = `${homeOf(process.env)}/`;
	return folder.startsWith(home)
		? `~/${shellWord(`${folder.slice(home.length)}`).replace(/^'([\w./-]+)'$/, '$1')}`
		: shellWord(folder);
}

export async function undo({app, project: {tasks}, task}: Chosen): Promise<void> {
	const worktree = new Worktree(task);
	const {id} = await tasks.during(task, 'undoing', async () => {
		const before = await worktree.undo();
		await recount(tasks.files, worktree);
		return before;
	});
	const command = `git -C ${asTyped(task.folder)} restore -s ${short(id)} .`;
	tell(app, task, `The files are as they were before that turn. To bring its changes back: ${command}`);
}

async function remove({app, project}: Chosen, task: Task, agreed: readonly string[]): Promise<void> {
	const {tasks} = project;
	const conversation = app.fleet.conversationAt(addressOf(task));
	const at = project.own.indexOf(conversation);
	const {kept, hasBranch} = await tasks.during(task, 'removing', async () => {
		await tasks.stop(task);
		// Its last turn may have borrowed more.
		const removal = await removeWorktree(new Worktree(tasks.files.get(task.name) ?? task), agreed);
		tasks.files.remove(task.name);
		return removal;
	});
	const next = project.own[Math.min(at, project.own.length - 1)];
	const [first] = project.own;
	if (first && !conversation.draft.isEmpty) {
		first.draft.restore(conversation.draft.take());
		app.notices.say(`What you had not sent is now in the draft of ${first.title}.`);
	}

	conversation.draft.save();
	const {pane, thread} = app.focus;
	if (next && thread === conversation) app.focus.open(next);
	app.focus.pane = pane;
	app.fleet.remove(app.fleet.row(addressOf(task)));
	const beside = path.relative(project.folder, `${task.origin}/../${task.name}`);
	const branch = hasBranch ? ` The branch ${task.branch} stays.` : '';
	const command = `git worktree add ${/^[\w./-]+$/.test(beside) ? beside : shellWord(beside)} ${short(kept)}`;
	tell(app, task, `Removed.${branch} To bring it back: ${command}`);
}

/** Asks whether to remove these tasks, and names what would go with them for good. */
export async function offerRemoval(chosen: Chosen, tasks: readonly Task[], question: string): Promise<void> {
	const {app} = chosen;
	const lost = await unlessMovedOn(app, 'discard', Promise.all(tasks.map(task => lostByRemoval(new Worktree(task)))));
	const names = [...new Set(lost.flat())];
	const warning =
		names.length > 0 ? ` No snapshot holds ${count(names.length, 'path')}, lost for good: ${someOf(names, 20)}` : '';
	app.focus.overlay = {
		type: 'confirm',
		question: safeLine(question + warning, 2000),
		async onYes() {
			for (const [at, task] of tasks.entries()) await remove(chosen, task, lost[at] ?? []).catch(app.notices.fail);
		},
	};
}

export const discard = (chosen: Chosen): Promise<void> =>
	offerRemoval(chosen, [chosen.task], `Discard "${chosen.task.title}"? Its agent ends, and its worktree is removed.`);
