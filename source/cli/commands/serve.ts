import {withoutSecrets} from '../../core/programs/environment.js';
import {checkProgram} from '../../core/programs/find.js';
import {ProgramAgent, type ProgramSettings} from '../../core/programs/program-agent.js';
import {safeLine} from '../../core/text/safe.js';
import {dotted} from '../../core/text/words.js';
import {type Connection, type ConnectOptions, settingsOf} from '../../library/connection/connect.js';
import {ConnectionState} from '../../library/connection/state.js';
import {timestamp} from '../../library/identity/sender-header.js';
import {withConnection} from '../script/connection.js';
import {onInterrupt} from '../script/interrupts.js';
import {note} from '../script/output.js';

export type ServeOptions = ProgramSettings & {readonly connect: ConnectOptions};

const log = (line: string): void => note(`${timestamp()} ${safeLine(line, 1000)}`);

async function serve(nc: Connection, options: ServeOptions): Promise<void> {
	const {allow, trusted, minSenderTrust} = options;
	let finish: (error?: unknown) => void = () => {};
	const ended = new Promise<unknown>(resolve => {
		finish = resolve;
	});
	const env = withoutSecrets(process.env, options.connect, settingsOf(nc)?.login);
	const agent = new ProgramAgent(options, env, {log, onLost: finish});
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
	checkProgram(options.command[0], process.env);
	options.trusted.load();
	await withConnection(options.connect, nc => serve(nc, options));
	return 0;
}
