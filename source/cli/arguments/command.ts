import type {Arguments, Syntax} from './arguments.js';
import type {Flags} from './flags.js';

export type Command<F extends Flags = Flags> = Syntax<F> & {
	/** What follows the command's name on its usage line, such as `<target> [text]`. */
	readonly usage?: string;
	/** What Tab offers for the `name` in its usage. */
	names?(): Promise<readonly string[]>;
	/** The command's line in `agent-console --help`. */
	readonly summary: string;
	/** The opening of `help <command>`. `notes` come after the usage. */
	readonly about: string;
	readonly notes?: string;
	readonly examples?: readonly string[];
	readonly exitCodes: Readonly<Record<number, string>>;
	/** Runs first, even if the rest of the line is wrong, for what a failed run must do too. */
	beforeChecks?(flags: Arguments<F>['flags']): Promise<void>;
	/** Checks the values, and only then loads the command's code. `commands` is the whole table. */
	run(given: Arguments<F>, commands: readonly Command[]): Promise<number>;
	/** Handles a wrong command line, in place of the usual error message and exit code. */
	onBadUsage?(failure: Error, words: readonly string[]): Promise<number>;
};

export const everywhere = {help: {short: 'h', help: 'show the help'}, version: {short: 'v', help: 'print the version'}};

/** Gives `run` the types of its flags, and adds the flags that every command has. */
export const define = <const F extends Flags>(command: Command<F>): Command =>
	({...command, flags: {...command.flags, ...everywhere}}) as Command;
