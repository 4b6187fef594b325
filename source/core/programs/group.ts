import {existsSync, readdirSync, readFileSync} from 'node:fs';
import {setTimeout} from 'node:timers/promises';
import {codeOf} from '../files/problem.js';

/** Between SIGTERM and SIGKILL. */
export const graceMs = 5000;

const hasProc = existsSync('/proc/self/stat');

/** False if nothing is there to take it. */
function signal(group: number, name: NodeJS.Signals | 0): boolean {
	try {
		return process.kill(-group, name);
	} catch (error) {
		// On Linux, EPERM is a member that has changed its user. Elsewhere it is also one that is dead.
		return hasProc && codeOf(error) === 'EPERM';
	}
}

function runsIn(group: number, pid: string): boolean {
	try {
		const stat = readFileSync(`/proc/${pid}/stat`, 'latin1');
		const [state, , itsGroup] = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
		return Number(itsGroup) === group && state !== 'Z';
	} catch {
		return false;
	}
}

/** In a container with no init, nobody collects dead orphans, and they would take signals for ever. */
const isRunning = (group: number): boolean =>
	signal(group, 0) && (!hasProc || readdirSync('/proc').some(name => /^\d/.test(name) && runsIn(group, name)));

/** Resolves once no process of the group runs. Gives whether any did. */
export async function endGroup(group: number): Promise<boolean> {
	if (!signal(group, 'SIGTERM')) return false;
	const killAt = performance.now() + graceMs;
	for (let pauseMs = 2; isRunning(group); pauseMs = Math.min(2 * pauseMs, 100)) {
		if (performance.now() >= killAt) signal(group, 'SIGKILL');
		await setTimeout(pauseMs);
	}

	// A child that was forked while we looked may have been missed.
	signal(group, 'SIGKILL');
	return true;
}
