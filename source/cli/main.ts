import manifest from '../../package.json' with {type: 'json'};
import {Failure, messageOf} from '../library/protocol/failure.js';
import {readArguments} from './arguments/arguments.js';
import {helpOn} from './arguments/help.js';
import {commands, tasks} from './arguments/table.js';
import {exitCodeOf} from './script/exit-codes.js';
import {dieIfInterrupted} from './script/interrupts.js';
import {flush, note, print, watchOutput} from './script/output.js';

async function run(argv: readonly string[]): Promise<number> {
	const {command, failure, ...given} = readArguments(argv, commands);
	const {help, version} = given.flags;
	if (!help && !version) await command.beforeChecks?.(given.flags);
	if (failure && !help && command.onBadUsage) return command.onBadUsage(failure, argv);
	if (failure) throw failure;
	if (!help && !version) return command.run(given, commands);
	print(`${help ? helpOn(command.name || given.input[0], tasks) : manifest.version}\n`);
	return 0;
}

function report(error: unknown): number {
	note(`agent-console: ${error instanceof Failure ? '' : 'unexpected error: '}${messageOf(error)}`);
	return exitCodeOf(error);
}

/** Runs a command line, and gives its exit code once all of its output has left. */
export async function main(argv: readonly string[]): Promise<number> {
	watchOutput();
	const code = await run(argv).catch(report);
	const failure = await flush();
	dieIfInterrupted();
	if (!failure || code !== 0) return code;
	const lateCode = report(failure);
	await flush();
	return lateCode;
}
