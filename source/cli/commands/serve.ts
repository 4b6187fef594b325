import {withoutSecrets} from '../../core/programs/environment.js';
import {type Command, runnable} from '../../core/programs/find.js';
import {rerunUnderInit} from '../../core/programs/init.js';
import {PlainProgram} from '../../core/programs/plain-program.js';
import {ProgramService, type ServeSettings} from '../../core/programs/service.js';
import {safeLine} from '../../core/text/safe.js';
import {dotted} from '../../core/text/words.js';
import {type Connection, type ConnectOptions, settingsOf} from '../../library/connection/connect.js';
import {ConnectionState} from '../../library/connection/state.js';
import {timestamp} from '../../library/identity/sender-header.js';
import {withConnection} from '../script/connection.js';
import {onInterrupt} from '../script/interrupts.js';
import {note} from '../script/output.js';

export type ServeOptions = ServeSettings & {readonly command: Command; readonly connect: ConnectOptions};

const log = (line: string): void => note(`${timestamp()} ${safeLine(line, 1000)}`);

async function serve(nc: Connection, options: ServeOptions): Promise<void> {
	const {allow, trusted, minSenderTrust} = options;
	let finish: (error?: unknown) => void = () => {};
	const ended = new Promise<unknown>(resolve => {
		finish = resolve;
	});
	const env = withoutSecrets(process.env, options.connect, settingsOf(nc)?.login);
	const agent = new ProgramService(options, new PlainProgram(options.command, env, log), {log, onLost: finish});
	const heedSignals = onInterrupt(finish);
	const stopLogging = ConnectionState.of(nc).on(({type}) => {
		if (type === 'down') log('The connection broke. Reconnecting.');
		if (type === 'up') log('Connected again.');
	});
	try {
		const {address, signingKey} = await agent.start(nc);
		const anyone = minSenderTrust === 'signed' ? 'anyone who signs' : 'anyone';
		const who = allow.map(key => trusted.describe(key)).join(', ') || anyone;
		log(dotted(`Serving ${address} on ${nc.getServer()}`, `for ${who}`, signingKey && `signing as ${signingKey}`));
		const error = await ended;
		if (error) throw error;
	} finally {
		stopLogging();
		// A second signal ends us at once, and leaves the programs to the guard.
		heedSignals();
		await agent.stop();
	}
}

export async function runServe(options: ServeOptions): Promise<number> {
	const code = await rerunUnderInit(log);
	if (code !== undefined) return code;
	const command = runnable(options.command, process.env);
	options.trusted.load();
	await withConnection(options.connect, nc => serve(nc, {...options, command}));
	return 0;
}
