import {setTimeout} from 'node:timers/promises';
import {codeOf} from '../files/problem.js';
import {hasProc, runningProcesses} from './processes.js';

/** How long a process group has to end between SIGTERM and SIGKILL. */
export const graceMs = 5000;

/** Signals a process group. False if no process is there to take the signal. */
export function signalGroup(group: number, name: NodeJS.Signals | 0): boolean {
	try {
		return process.kill(-group, name);
	} catch (error) {
		// On Linux, EPERM is a member that has changed its user. Elsewhere it is also one that is dead.
		return hasProc && codeOf(error) === 'EPERM';
	}
}

/** A dead process takes signals until it is collected, which some containers never do. */
const hasLiveMember = (group: number): boolean =>
	signalGroup(group, 0) && (!hasProc || runningProcesses().some(each => each.group === group));

/** Resolves once no process of the group runs, or once SIGKILL has had its time too. Gives whether any ran. */
export async function endGroup(group: number): Promise<boolean> {
	if (!signalGroup(group, 'SIGTERM')) return false;
	const killAt = performance.now() + graceMs;
	for (let pauseMs = 2; hasLiveMember(group); pauseMs = Math.min(2 * pauseMs, 100)) {
		// A member that has changed its user, as under sudo, is not ours to signal, and may never end.
		if (performance.now() >= killAt + graceMs) break;
		if (performance.now() >= killAt) signalGroup(group, 'SIGKILL');
		await setTimeout(pauseMs);
	}

	// A child that was forked while we looked may have been missed.
	signalGroup(group, 'SIGKILL');
	return true;
}
