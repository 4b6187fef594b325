import {spawnSync} from 'node:child_process';
import {readdirSync, readFileSync} from 'node:fs';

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

/** The processes that have a test's scratch home as theirs, on Linux. */
export const processesAt = (home: string) =>
	readdirSync('/proc').flatMap(pid => {
		try {
			const isOurs = readFileSync(`/proc/${pid}/environ`).includes(`HOME=${home}\0`);
			return isOurs ? {pid: Number(pid), name: readFileSync(`/proc/${pid}/comm`, 'utf8').trim()} : [];
		} catch {
			// It has ended, or is somebody else's.
			return [];
		}
	});
