import {spawnSync} from 'node:child_process';

/** A dead process that nobody has collected yet does not count. */
export const isRunning = (pid: number) =>
	/^\s*[^Z\s]/.test(spawnSync('ps', ['-o', 'stat=', '-p', String(pid)], {encoding: 'utf8'}).stdout);

/** Undefined if the process ends before `act` reaches it. Checking first would not do, as it can end in between. */
export function unlessEnded<T>(act: () => T): T | undefined {
	try {
		return act();
	} catch (error) {
		if (error.code !== 'ESRCH' && error.code !== 'ENOENT') throw error;
	}
}

/** For cleaning up. A negative `pid` is a process group. */
export const killIfRunning = (pid: number) => unlessEnded(() => process.kill(pid, 'SIGKILL'));
