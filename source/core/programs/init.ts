import {spawn} from 'node:child_process';
import {once} from 'node:events';
import {findProgram} from './find.js';
import type {Log} from './log.js';
import {shellWord} from './shell-word.js';

/** The command goes in a variable, since `ps` would show a password among the shell's arguments. */
const commandVariable = 'AGENT_CONSOLE_COMMAND';

// While a shell waits, it collects every child that dies. `setsid` keeps Ctrl+C from reaching the command twice.
const script = `command=$${commandVariable}; unset ${commandVariable}
exec 3<&0
eval "exec $(command -v setsid) $command" <&3 3<&- & child=$!
for signal in HUP INT TERM; do trap "interrupted=1; kill -s $signal $child" $signal; done
while interrupted=; wait $child; status=$?; [ -n "$interrupted" ]; do :; done
exit $status`;

/** Linux's number for `prctl`. Its option 36 makes a process adopt the orphans among its descendants. */
const prctlNumbers: Readonly<Record<string, number>> = {x64: 157, arm64: 167, riscv64: 167, arm: 172, ia32: 172};

/**
 * The first process of a container inherits every orphan, and Node cannot collect those. So this runs our own command
 * line again, under a shell that does. It gives that command's exit code, or nothing if we should carry on ourselves.
 */
export async function rerunUnderInit(log: Log): Promise<number | undefined> {
	if (process.pid !== 1 || !findProgram('/bin/sh', {})) return undefined;
	const command = [process.execPath, ...process.execArgv, ...process.argv.slice(1)].map(shellWord).join(' ');
	const env = {...process.env, [commandVariable]: command};
	const shell = ['/bin/sh', '-c', script];
	// From Node 22.15 the shell can take our place, and this never returns.
	(process as {execve?(file: string, args: string[], env: object): never}).execve?.('/bin/sh', shell, env);

	const prctl = prctlNumbers[process.arch];
	if (!prctl || !findProgram('perl', env)) {
		log('Processes that a program leaves behind will stay as zombies. Use Node 22.15 or later, or docker run --init.');
		return undefined;
	}

	const adopting = `syscall(${prctl}, 36, 1, 0, 0, 0); exec @ARGV`;
	const init = spawn('perl', ['-e', adopting, '--', ...shell], {env, detached: true, stdio: 'inherit'});
	for (const signal of ['SIGHUP', 'SIGINT', 'SIGTERM'] as const) process.on(signal, () => init.kill(signal));
	const [code] = await once(init, 'exit');
	return code ?? 1;
}
