import {userInfo} from 'node:os';
import path from 'node:path';
import {type AgentService, type Connection, connect, Failure, type Identity} from 'agent-console';
import meow from 'meow';
import {connectionFlags, connectionHelp, optionsFromFlags} from '../../source/cli/arguments/connection-flags.js';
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
	const own = Object.entries({...flags, ...commonFlags});
	const lines = own.map(([name, help]) => `  ${`--${name} <text>`.padEnd(26)}${help}`);
	const usage = `Usage: node dist/demos/${path.basename(process.argv[1] ?? '')} [flags]`;
	const cli = meow([usage, about, `Agent\n${lines.join('\n')}`, connectionHelp].join('\n\n'), {
		importMeta: import.meta,
		flags: {...connectionFlags, ...Object.fromEntries(own.map(([name]) => [name, {type: 'string'} as const]))},
		description: false,
		autoVersion: false,
		allowUnknownFlags: false,
	});
	const values: Readonly<Record<string, unknown>> = cli.flags;
	if (values.help) cli.showHelp(0);
	if (cli.input.length > 0) throw new Failure('invalid', 'This demo takes only flags. See --help.');
	const empty = own.find(([name]) => values[name] === '');
	if (empty) throw new Failure('invalid', `--${empty[0]} needs a value.`);
	return {
		options: optionsFromFlags(values),
		flags: Object.fromEntries(own.map(([name]) => [name, values[name]])) as Flags,
	};
}

async function serve(usage: Usage, setUp: SetUp): Promise<void> {
	const {options, flags} = readCommandLine(usage);
	const {owner = userName(), name = 'demo'} = flags;
	const nc = await connect(options);
	try {
		const service = await setUp({nc, identity: nc.identity, owner, name, onError}, flags);
		await service.start();
		const interrupted = new Promise(resolve => process.once('SIGINT', resolve).once('SIGTERM', resolve));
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
