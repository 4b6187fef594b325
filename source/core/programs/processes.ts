// What the system can tell of processes that are not our own children.
// A process may end, or belong to another user, so any read of /proc may fail.
import {spawnSync} from 'node:child_process';
import {existsSync, readdirSync, readFileSync, readlinkSync} from 'node:fs';
import {ifReadable} from '../files/disk.js';

export const hasProc = existsSync('/proc/self/stat');

type Process = {readonly pid: number; readonly group: number; readonly name: string};

/** Leaves out the dead that nobody has collected yet. Empty where there is no /proc. */
export function runningProcesses(): Process[] {
	const pids = hasProc ? readdirSync('/proc').filter(name => /^\d/.test(name)) : [];
	return pids.flatMap(pid => {
		const stat = ifReadable(() => readFileSync(`/proc/${pid}/stat`, 'utf8')) ?? '';
		const [, name = '', state = 'Z', group] = /\((.*)\) (\S) \d+ (\d+)/s.exec(stat) ?? [];
		return state === 'Z' ? [] : [{pid: Number(pid), group: Number(group), name}];
	});
}

/** The names of the other processes that have open the same pipe as this descriptor of ours. */
export function othersHolding(descriptor: number): string[] {
	const target = (pid: number, each: number | string) => ifReadable(() => readlinkSync(`/proc/${pid}/fd/${each}`));
	const pipe = target(process.pid, descriptor);
	const holds = ({pid}: Process) =>
		pid !== process.pid && ifReadable(() => readdirSync(`/proc/${pid}/fd`))?.some(each => target(pid, each) === pipe);
	const holders = pipe === undefined ? [] : runningProcesses().filter(holds);
	return [...new Set(holders.map(({name}) => name))].sort();
}

/** The groups of the processes that were started with this `NAME=value` among their variables. */
export function groupsWithVariable(variable: string): number[] {
	if (hasProc) {
		const hasIt = ({pid}: Process) => ifReadable(() => readFileSync(`/proc/${pid}/environ`).includes(`${variable}\0`));
		return runningProcesses()
			.filter(hasIt)
			.map(({group}) => group);
	}

	const {stdout} = spawnSync('ps', ['-xEww', '-o', 'pgid=,command='], {encoding: 'utf8', maxBuffer: 2 ** 28});
	const lines = (stdout ?? '').split('\n').filter(line => line.split(' ').includes(variable));
	return lines.map(line => Number.parseInt(line, 10)).filter(group => group > 1);
}
