import {someOf} from '../../core/git/changes.js';
import {bringBaseIn, type LendTerminal, type MergePlan, merge, planMerge} from '../../core/git/merging.js';
import {Worktree} from '../../core/git/worktree.js';
import {recount} from '../../core/tasks/workplace.js';
import {SafeStream, safeLine} from '../../core/text/safe.js';
import {count} from '../../core/text/words.js';
import {Failure} from '../../library/protocol/failure.js';
import type {Shell} from '../actions/action.js';
import {showDiff} from '../actions/diffs.js';
import {type Chosen, unlessMovedOn} from './chosen.js';
import {notesOn} from './showing.js';
import {offerRemoval, short} from './taking-back.js';

const whyAgain = {
	files: 'Nothing was merged, since files changed after the diff was drawn. This is how it stands now.',
	hook: 'Nothing was merged, since a commit hook changed files. This is how it stands now.',
};

const lending =
	(shell: Shell): LendTerminal =>
	work =>
		shell.handOver(() => {
			const output = new SafeStream();
			process.stderr.write('Committing, with your hooks and signing…\n');
			return work(text => process.stderr.write(output.push(text)));
		});

function offerToResolve({app, project: {tasks}, task, conversation}: Chosen, plan: MergePlan): void {
	const {baseBranch} = task;
	const worktree = new Worktree(task);
	const text = `The branch ${baseBranch} has moved on, and its changes are now in your files. These have conflicts:
${plan.conflicts.map(file => `- ${file}`).join('\n')}
Resolve them so that the purpose of both changes is kept. Between git's markers, your side comes first. Do not use git to merge, rebase or commit.`;
	async function bringIn(): Promise<void> {
		const state = await bringBaseIn(worktree, plan);
		if (!state) throw new Failure('invalid', 'The files have changed meanwhile. Give /merge again.');
		conversation.submit({text, files: []});
	}

	app.focus.overlay = {
		type: 'confirm',
		question: safeLine(
			`It conflicts with ${baseBranch} in ${someOf(plan.conflicts)}. Bring ${baseBranch} into the task, and have the agent resolve that?`,
			1000,
		),
		onYes: () => tasks.during(task, 'updating', bringIn),
	};
}

async function carryOut(chosen: Chosen, shell: Shell, plan: MergePlan, message: string): Promise<void> {
	const {app, project, task} = chosen;
	const {tasks} = project;
	const worktree = new Worktree(task);
	const {acts} = app;
	const result = await tasks.during(task, 'merging', () =>
		merge(worktree, plan, message, lending(shell)).finally(() => recount(tasks.files, worktree).catch(() => {})),
	);
	if ('again' in result) {
		if (app.acts !== acts) throw new Failure('invalid', 'Nothing was merged, since files changed. Give /merge again.');
		return review(chosen, shell, Promise.resolve(result.again), message);
	}

	const merged = `Merged into ${task.baseBranch} as ${short(result.commit)}.`;
	const all = tasks.rivalsOf(task);
	const question = `${merged} Remove this task${all.length > 1 ? ` and its ${count(all.length - 1, 'rival')}` : ''}?`;
	const tell = (): void => app.notices.say(`${merged} /discard removes the task.`);
	app.notices.record(merged);
	if (app.acts === acts) await offerRemoval(chosen, all, question).catch(tell);
	else tell();
}

async function review(chosen: Chosen, shell: Shell, planning: Promise<MergePlan>, message: string): Promise<void> {
	const {app, task, conversation} = chosen;
	const worktree = new Worktree(task);
	const reading = planning.then(async plan => ({plan, patch: await worktree.trees.patch(plan.tip, plan.tree)}));
	const {plan, patch} = await unlessMovedOn(app, 'merge', reading);
	if (plan.conflicts.length > 0) return offerToResolve(chosen, plan);
	if (patch.length === 0) throw new Failure('invalid', `This task has nothing that ${task.baseBranch} lacks.`);
	showDiff(app, conversation, patch, {
		title: `Merge as "${message}"`,
		notes: [
			...(plan.changedBy ? [whyAgain[plan.changedBy]] : []),
			...(patch.includes('\n+<<<<<<< ') ? ['It still has the markers of a conflict.'] : []),
			...notesOn(worktree, plan.state),
		],
		offer: {question: `Merge into ${task.baseBranch}?`, onYes: () => carryOut(chosen, shell, plan, message)},
	});
}

export const startMerge = (chosen: Chosen, shell: Shell, message: string): Promise<void> =>
	review(chosen, shell, planMerge(new Worktree(chosen.task)), message || chosen.task.title);
