// One step of the property test, as a program that can be killed.
import childProcess from 'node:child_process';
import fs from 'node:fs';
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

/** Prints the ID of each git that it starts, since those outlive it, and must end before the files are judged. */
export function runUntilKilled(name, record, killAt) {
	const {spawn} = childProcess;
	let count = 0;
	childProcess.spawn = (...args) => {
		const child = spawn(...args);
		fs.writeSync(1, `${child.pid}\n`);
		// By then git has been given its input.
		if (++count === killAt) queueMicrotask(() => process.kill(process.pid, 'SIGKILL'));
		return child;
	};

	return runStep(name, record).catch(() => {});
}
