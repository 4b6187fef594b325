import {execFileSync} from 'node:child_process';
import {existsSync, readdirSync, readFileSync} from 'node:fs';
import {now} from './numbers.js';

const hasProc = existsSync('/proc/self/schedstat');

const ps = (field, pid) => execFileSync('ps', ['-o', `${field}=`, '-p', String(pid)], {encoding: 'utf8'}).trim();

/** User and system time of all threads, so that the compiler and the garbage collector count. */
function cpuMs(pid) {
	if (!hasProc) {
		const parts = ps('time', pid).split(':');
		return parts.reduce((seconds, part) => seconds * 60 + Number(part), 0) * 1000;
	}

	// In nanoseconds. The total in `stat` is in hundredths of a second, too coarse for a process at rest.
	const threadNs = id => Number.parseInt(readFileSync(`/proc/${pid}/task/${id}/schedstat`, 'utf8'), 10);
	return readdirSync(`/proc/${pid}/task`).reduce((sum, id) => sum + threadNs(id), 0) / 1e6;
}

/** Resident memory, in millions of bytes. */
export function rssMb(pid) {
	const kib = hasProc ? /VmRSS:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))[1] : ps('rss', pid);
	return (Number(kib) * 1024) / 1e6;
}

/** Gives a function that says what a process has used since this call. */
export function meter(pid) {
	const [cpuBefore, before] = [cpuMs(pid), now()];
	return () => {
		const [used, elapsedMs] = [cpuMs(pid) - cpuBefore, now() - before];
		return {cpuMs: used, elapsedMs, percent: (100 * used) / elapsedMs};
	};
}

/** These processes, and all that they have started. */
export function familyOf(...pids) {
	const table = execFileSync('ps', ['-axo', 'pid=,ppid='], {encoding: 'utf8'}).trim().split('\n');
	const pairs = table.map(line => line.trim().split(/\s+/).map(Number));
	const family = new Set(pids);
	for (const parent of family) for (const [pid, ppid] of pairs) if (ppid === parent) family.add(pid);
	return [...family];
}
