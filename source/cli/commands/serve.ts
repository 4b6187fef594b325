import {withOwnerRemedy} from '../../core/inbox/registration.js';
import {withoutSecrets} from '../../core/programs/environment.js';
import {type ProgramCommand, runnable} from '../../core/programs/find.js';
import {rerunUnderInit} from '../../core/programs/init.js';
import {PlainProgram} from '../../core/programs/plain-program.js';
import {type Listeners, ResponderService, type Served, type ServeSettings} from '../../core/programs/service.js';
import {safeLine} from '../../core/text/safe.js';
import {dotted} from '../../core/text/words.js';
import {type Connection, type ConnectOptions, settingsOf} from '../../library/connection/connect.js';
import type {Env} from '../../library/connection/options.js';
import {ConnectionState} from '../../library/connection/state.js';
import {timestamp} from '../../library/identity/sender-header.js';
import {withConnection} from '../script/connection.js';
import {onInterrupt} from '../script/interrupts.js';
import {note} from '../script/output.js';

export type ServeOptions = ServeSettings & {readonly connect: ConnectOptions};

/** Puts the program on the bus. `env` holds none of our secrets, and `signal` gives up a slow start. */
type Start = (nc: Connection, env: Env, listeners: Listeners, signal: AbortSignal) => Promise<Served>;

export const log = (line: string): void => note(`${timestamp()} ${safeLine(line, 1000)}`);

async function serveOn(nc: Connection, options: ServeOptions, start: Start): Promise<void> {
	const {allow, trusted, minSenderTrust} = options;
	const interrupted = new AbortController();
	let finish: (error?: unknown) => void = () => {};
	const ended = new Promise<unknown>(resolve => {
		finish = resolve;
	});
	const env = withoutSecrets(process.env, options.connect, settingsOf(nc)?.login);
	const heedSignals = onInterrupt(() => {
		// A second signal ends us at once, and leaves the programs to the guard.
		heedSignals();
		interrupted.abort();
		finish();
	});
	const stopLogging = ConnectionState.of(nc).on(({type}) => {
		if (type === 'down') log('The connection broke. Reconnecting.');
		if (type === 'up') log('Connected again.');
	});
	let served: Served | undefined;
	try {
		served = await start(nc, env, {log, onLost: finish}, interrupted.signal);
		const {address, signingKey} = served;
		const anyone = minSenderTrust === 'signed' ? 'anyone who signs' : 'anyone';
		const who = allow.map(key => trusted.describe(key)).join(', ') || anyone;
		log(dotted(`Serving ${address} on ${nc.getServer()}`, `for ${who}`, signingKey && `signing as ${signingKey}`));
		const error = await ended;
		if (error) throw error;
	} catch (error) {
		if (!interrupted.signal.aborted) throw withOwnerRemedy(error, nc, options);
	} finally {
		stopLogging();
		heedSignals();
		await served?.stop();
	}
}

/** Serves until a signal comes, or the server takes the agent away. */
export async function serveWith(options: ServeOptions, start: Start): Promise<number> {
	options.trusted.load();
	await withConnection(options.connect, nc => serveOn(nc, options, start));
	return 0;
}

export function serveProgram(options: ServeOptions, program: ProgramCommand): Promise<number> {
	const command = runnable(program, process.env);
	return serveWith(options, (nc, env, listeners) =>
		new ResponderService(options, new PlainProgram(command, env, log), listeners).start(nc),
	);
}

/** The exit code, if the whole command has been run again under an init. */
export const rerunAsFirstProcess = (): Promise<number | undefined> => rerunUnderInit(log);
