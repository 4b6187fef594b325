import {userInfo} from 'node:os';
import path from 'node:path';
import {type AgentService, type Connection, connect, Failure, type Identity} from 'agent-console';
import {parseArguments} from '../../source/cli/arguments/arguments.js';
import {everywhere} from '../../source/cli/arguments/command.js';
import {connectionFlags, optionsFromFlags} from '../../source/cli/arguments/connection-flags.js';
import {flagsHelp} from '../../source/cli/arguments/help.js';
import {onEndSignal} from '../../source/cli/script/interrupts.js';
import {inertLine} from '../../source/core/text/inert.js';
import {closeConnection} from '../../source/library/connection/connect.js';
import {messageOf} from '../../source/library/protocol/failure.js';
import {toToken} from '../../source/library/protocol/subjects.js';

type Usage = {
	readonly about: string;
	/** The demo's own flags, which all take text, and a line of help for each. */
	readonly flags?: Readonly<Record<string, string>>;
};

/** The options for `AgentService` that come from the command line. */
type Common = {
	readonly nc: Connection;
	readonly identity?: Identity;
	readonly owner: string;
	readonly name: string;
	onError(error: unknown): void;
};

type Flags = Readonly<Record<string, string | undefined>>;
type SetUp = (common: Common, flags: Flags) => AgentService | Promise<AgentService>;

const commonFlags = {
	owner: 'the owner in its address (default: your user name)',
	name: 'the name in its address (default demo)',
};

/** Prints one line. Any of it may have come from the bus, so none of it may drive the terminal. */
export const log = (text: string): void => console.log(inertLine(text, 1000));

const onError = (error: unknown): void => console.error(inertLine(messageOf(error), 1000));

function userName(): string {
	try {
		return toToken(userInfo().username) || 'me';
	} catch {
		// A container's user may have no name.
		return 'me';
	}
}

function readCommandLine({about, flags}: Usage) {
	const own = Object.entries({...flags, ...commonFlags}).map(
		([name, help]) => [name, {value: '<text>', help}] as const,
	);
	const syntax = {
		name: '',
		maxInput: 0,
		flags: {...Object.fromEntries(own), help: everywhere.help, ...connectionFlags},
	};
	const script = path.basename(process.argv[1] ?? '');
	const program = `node dist/demos/${script}`;
	const given = parseArguments(process.argv.slice(2), [syntax], program).flags;
	if (given.help) {
		console.log([`Usage: ${program} [flags]`, about, flagsHelp(syntax.flags)].join('\n\n'));
		process.exit(0);
	}

	return {options: {...optionsFromFlags(given), name: given.connectionName ?? script}, flags: given as Flags};
}

async function serve(usage: Usage, setUp: SetUp): Promise<void> {
	const {options, flags} = readCommandLine(usage);
	const {owner = userName(), name = 'demo'} = flags;
	const nc = await connect(options);
	try {
		const service = await setUp({nc, identity: nc.identity, owner, name, onError}, flags);
		await service.start();
		const interrupted = new Promise(onEndSignal);
		log(`Serving ${service.address}. Ctrl+C stops it.`);
		await Promise.race([interrupted, nc.closed()]);
		if (nc.isClosed()) throw new Failure('unreachable', 'The connection to the server closed.');
		// Before the connection closes, so that each waiting caller hears of it.
		await service.stop();
	} finally {
		await closeConnection(nc);
	}
}

/** Reads the flags, connects, and serves the agent that `setUp` makes until Ctrl+C. */
export async function runAgent(usage: Usage, setUp: SetUp): Promise<void> {
	await serve(usage, setUp).catch(error => {
		onError(error);
		process.exitCode = error instanceof Failure && error.kind === 'invalid' ? 2 : 3;
	});
}
