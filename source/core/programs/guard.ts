import {type ChildProcess, type StdioOptions, spawn} from 'node:child_process';
import {randomBytes} from 'node:crypto';
import {mkdtempSync, rmSync} from 'node:fs';
import {tmpdir} from 'node:os';
import path from 'node:path';
import type {Writable} from 'node:stream';
import type {Env} from '../../library/connection/options.js';
import {messageOf} from '../../library/protocol/failure.js';
import {explaining} from '../files/problem.js';
import {graceMs} from './group.js';
import type {Log} from './log.js';

/** A variable by which a process is known as ours after it has left its group. */
export const markName = 'AGENT_CONSOLE_PROCESS';

// Each line of input lists the groups that run, or names a pipe to copy from. The input ends when we do, however that comes about.
// macOS has no /proc, and shows a process's variables through ps.
const script = `groups= copies=
while read -r line; do
	case $line in (/*) command exec 4<"$line" && copies=yes;; (*) groups=$line;; esac
done
[ -n "$copies" ] && cat <&4 >&3 &
marked() {
	if [ -d /proc/self ]; then grep -lsF -- "${markName}=$1" /proc/[0-9]*/environ | cut -d / -f 3
	else ps -xEww -o pid=,command= | while read -r pid rest; do case $rest in (*" ${markName}=$1"*) echo "$pid"; esac; done
	fi
}
if [ -n "$groups" ]; then
	kill -s TERM -- $groups $(marked "$2")
	sleep "$3"
	kill -s KILL -- $groups $(marked "$2")
fi
rm -rf -- "$1"*`;

type Options = {
	/** How long a program has between SIGTERM and SIGKILL. */
	readonly patienceMs?: number;
	/** Whether it holds our stderr, which `copyAfterOurEnd` needs. */
	readonly hasStderr?: boolean;
};

/** A shell that ends our programs and removes their folders if we cannot, as after `kill -9`. It sees no request. */
export class Guard {
	readonly #id = randomBytes(8).toString('hex');
	readonly #folderPrefix = path.resolve(tmpdir(), `agent-console-${this.#id}-`);
	readonly #groups = new Set<number>();
	#shell?: Writable;
	#marks = 0;

	constructor(
		private readonly env: Env,
		private readonly log: Log,
		private readonly options: Options = {},
	) {}

	/** The shell starts once there is something to guard, since most agents of `run` never get a process. */
	#start(): Writable {
		if (this.#shell) return this.#shell;
		const {env, log} = this;
		const {patienceMs = graceMs, hasStderr = false} = this.options;
		const args = ['-c', script, 'agent-console-guard', this.#folderPrefix, this.#id, String(patienceMs / 1000)];
		const stdio: StdioOptions = ['pipe', 'ignore', 'ignore', hasStderr ? 2 : 'ignore'];
		const shell = spawn('/bin/sh', args, {env: {PATH: env.PATH}, detached: true, stdio});
		shell.on('error', error => log(`Programs will outlive a kill -9: ${messageOf(error)}`));
		this.#shell = (shell.stdin as Writable).on('error', () => {});
		return this.#shell;
	}

	/** Has the group of this detached child ended if we die. Returns a function that takes it off the list. */
	watch({pid: group}: ChildProcess): () => void {
		if (group === undefined) return () => {};
		this.#groups.add(group);
		this.#tell();
		return () => {
			this.#groups.delete(group);
			this.#tell();
		};
	}

	/** Goes on copying a pipe of ours to our stderr, or SIGPIPE would kill a daemon, or a program that is tidying up. */
	copyAfterOurEnd(descriptor: number): void {
		this.#start().write(`/proc/${process.pid}/fd/${descriptor}\n`);
	}

	/** A new value for the variable `markName`. */
	newMark(): string {
		this.#start();
		return `${this.#id}-${++this.#marks}`;
	}

	/** A temporary folder that only we can read. */
	makeFolder(): string {
		this.#start();
		return explaining('make', this.#folderPrefix, () => mkdtempSync(this.#folderPrefix));
	}

	removeFolder(folder: string): void {
		try {
			explaining('remove', folder, () => rmSync(folder, {recursive: true, force: true}));
		} catch (error) {
			this.log(messageOf(error));
		}
	}

	/** Lets the shell tidy up and exit now. */
	close(): void {
		this.#shell?.end();
	}

	#tell(): void {
		this.#start().write(`${[...this.#groups].map(group => -group).join(' ')}\n`);
	}
}

/** Gives one detached child a guard of its own. Returns the function to call once the child has ended. */
export function guardOne(child: ChildProcess, env: Env, log: Log): () => void {
	const guard = new Guard(env, log);
	const unwatch = guard.watch(child);
	return () => {
		unwatch();
		guard.close();
	};
}
