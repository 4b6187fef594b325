// One step of the property test, as a program that can be killed.
import {makeWorktree} from '../../../source/core/git/making.js';
import {bringBaseIn, merge, planMerge} from '../../../source/core/git/merging.js';
import {lostByRemoval, removeWorktree} from '../../../source/core/git/removing.js';
import {Worktree} from '../../../source/core/git/worktree.js';

export const steps = {
	make: makeWorktree,
	before: worktree => worktree.snapshot('before turn'),
	after: worktree => worktree.snapshot('after turn'),
	undo: worktree => worktree.undo(),
	discard: async worktree => removeWorktree(worktree, await lostByRemoval(worktree)),
	async merge(worktree) {
		const plan = await planMerge(worktree);
		return plan.conflicts.length > 0 ? bringBaseIn(worktree, plan) : merge(worktree, plan, 'Merge');
	},
};

export const runStep = (name, record) => steps[name](new Worktree(record));
