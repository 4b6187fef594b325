import {spawn} from 'node:child_process';
import {once} from 'node:events';

/** What `sh` exits with for a command that it cannot find or run. */
const notRun = [126, 127];

/** Shows text in `$PAGER`, or else `less`, as git does. False if there was no such program. */
export async function page(text: string): Promise<boolean> {
	const command = process.env.PAGER ?? 'less';
	if (command.trim() === '') return false;
	const env = {LESS: 'FRX', ...process.env};
	const pager = spawn(command, {shell: true, stdio: ['pipe', 'inherit', 'inherit'], env});
	// Ctrl+C is the pager's to handle, and it may quit before it has read everything.
	const ignore = (): void => {};
	process.on('SIGINT', ignore);
	pager.stdin.on('error', ignore).end(text);
	const [code] = await once(pager, 'close').finally(() => process.off('SIGINT', ignore));
	return !notRun.includes(code);
}
