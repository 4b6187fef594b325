import {existsSync, readFileSync} from 'node:fs';
import {uptime} from 'node:os';

// A file's name says whose it is, so one rename takes it over and two consoles cannot both take it.
export const thisProcess = `${process.pid}-${Math.round(performance.timeOrigin)}`;
export const nobody = '0-0';

/** A process that was killed still takes signals until its parent has waited for it. Only Linux shows that cheaply. */
function isZombie(pid: number): boolean {
	const file = `/proc/${pid}/stat`;
	return existsSync(file) && /\) Z [^)]*$/.test(readFileSync(file, 'latin1'));
}

export function isProcessAlive(pid: number, started: number): boolean {
	if (pid === process.pid) return `${pid}-${started}` === thisProcess;
	// After a reboot, the number belongs to some other program. The margin allows for a corrected clock.
	if (pid === 0 || started < Date.now() - uptime() * 1000 - 60_000) return false;
	try {
		return process.kill(pid, 0) && !isZombie(pid);
	} catch {
		return false;
	}
}
