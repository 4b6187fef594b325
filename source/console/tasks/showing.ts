import {someOf} from '../../core/git/changes.js';
import {isAsInOrigin} from '../../core/git/furnishing.js';
import {uncommittedDiff} from '../../core/git/uncommitted.js';
import {type State, Worktree} from '../../core/git/worktree.js';
import type {Task} from '../../core/tasks/task.js';
import {Failure} from '../../library/protocol/failure.js';
import {showDiff} from '../actions/diffs.js';
import type {App} from '../state/app.js';
import type {Conversation} from '../state/conversation.js';
import {unlessMovedOn} from './chosen.js';

type Changes = {readonly patch: Buffer; readonly since: string; readonly notes: readonly string[]};

const noteOn = (paths: readonly string[], why: string): string[] =>
	paths.length > 0 ? [`Left out, ${why}: ${someOf(paths)}`] : [];

const unfitNotes = (unfit: readonly string[]): string[] => noteOn(unfit, 'as too large or no plain file');

/** What a task has changed that neither its diff shows nor a merge takes. */
export function notesOn(worktree: Worktree, {unfit}: State): string[] {
	const edited = Object.keys(worktree.record.borrowed).filter(file => !isAsInOrigin(worktree, file));
	return [...unfitNotes(unfit), ...noteOn(edited, "as a copy of your checkout's settings")];
}

async function changesInTask(task: Task, isOfTurn: boolean): Promise<Changes> {
	const worktree = new Worktree(task);
	const state = await worktree.state();
	const notes = notesOn(worktree, state);
	const {snapshots, base, tree} = state;
	if (!isOfTurn) return {patch: await worktree.trees.patch(base, tree), since: `against ${task.baseBranch}`, notes};
	const at = snapshots.findIndex(({label}) => label === 'before turn');
	// A turn that still runs has no snapshot after it.
	const patch = await worktree.trees.patch(snapshots[at]?.tree ?? tree, snapshots[at - 1]?.tree ?? tree);
	return {patch, since: 'in the last turn', notes};
}

async function changesInFolder(folder: string): Promise<Changes> {
	const {patch, unfit} = await uncommittedDiff(folder);
	return {patch, since: 'since the last commit', notes: unfitNotes(unfit)};
}

export async function showChanges(app: App, conversation: Conversation, argument: string): Promise<void> {
	const {project, notices} = app;
	const task = project?.tasks.all.get(conversation.address);
	if (argument !== '' && !(task && argument === 'turn')) {
		throw new Failure('invalid', 'Give /diff alone, or /diff turn in a task, which keeps a snapshot of each turn.');
	}

	const folder = project?.sessionOf(conversation.address)?.folder ?? '';
	const reading = task ? changesInTask(task, argument === 'turn') : changesInFolder(folder);
	const {patch, since, notes} = await unlessMovedOn(app, 'diff', reading);
	if (patch.length === 0) notices.say([`Nothing has changed ${since}.`, ...notes].join(' '));
	else showDiff(app, conversation, patch, {title: `Changes ${since}${task ? `: ${task.title}` : ''}`, notes});
}
