import {type PipeOptions, runCli, spawnCli, startConsole} from './pty.js';

/** Text that a terminal would obey, and a pattern that finds any of it in the program's output. */
export const hostile = '\x1b]52;c;ZXZpbA==\x07\x1b[2J\r\x9b31m\u202e';
export const liveControl = /[\x07\x1b\r\x9b\u202e]/;

/** The built program, pointed at one server. */
export function cliOn(server: {url: string}) {
	const on = (args: readonly string[]) => ['-s', server.url, ...args];
	return {
		run: (args: readonly string[], options?: PipeOptions) => runCli(on(args), options),
		spawn: (args: readonly string[], options?: PipeOptions) => spawnCli(on(args), options),
		terminal: (args: readonly string[]) => startConsole({args: on(args)}),
	};
}

export const jsonLines = (text: string) =>
	text
		.split('\n')
		.filter(Boolean)
		.map(line => JSON.parse(line));
