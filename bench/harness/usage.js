import {execFileSync} from 'node:child_process';
import {existsSync, readFileSync} from 'node:fs';
import {now} from './numbers.js';

const hasProc = existsSync('/proc/self/stat');
/** Linux reports CPU time in hundredths of a second, whatever the kernel's own tick. */
const tickMs = 10;

const ps = (field, pid) => execFileSync('ps', ['-o', `${field}=`, '-p', String(pid)], {encoding: 'utf8'}).trim();

/** User and system time of all threads, so that the compiler and the garbage collector count. */
function cpuMs(pid) {
	if (!hasProc) {
		const parts = ps('time', pid).split(':');
		return parts.reduce((seconds, part) => seconds * 60 + Number(part), 0) * 1000;
	}

	const stat = readFileSync(`/proc/${pid}/stat`, 'utf8');
	const [user, system] = stat
		.slice(stat.lastIndexOf(')') + 2)
		.split(' ')
		.slice(11, 13);
	return (Number(user) + Number(system)) * tickMs;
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
