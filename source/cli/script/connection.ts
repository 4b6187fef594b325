import {type Connection, type ConnectOptions, closeConnection, connect} from '../../library/connection/connect.js';
import {Failure} from '../../library/protocol/failure.js';
import {nextCrash} from './interrupts.js';

export type ScriptOptions = {readonly connect: ConnectOptions; readonly isJson: boolean};

const demoHint = 'To look around without a server or agents of your own, run: agent-console demo';

function pointAtDemo(error: unknown): never {
	const isAbsent = error instanceof Failure && error.reason === 'no server';
	throw isAbsent ? new Failure(error.kind, `${error.message}\n${demoHint}`, error.reason) : error;
}

/** Runs some work on a connection. An exception in one of its callbacks fails the work, and not the process. */
export async function withConnection<T>(options: ConnectOptions, work: (nc: Connection) => Promise<T>): Promise<T> {
	const nc = await connect(options).catch(pointAtDemo);
	const crash = nextCrash();
	try {
		return await Promise.race([work(nc), crash]);
	} finally {
		await closeConnection(nc);
	}
}

export function whyEmpty(nc: Connection, filter: string, total: number): string {
	if (total > 0) return `No address matches "${filter}". To see them all, run: agent-console list`;
	return `No agents answered on ${nc.getServer()}. An agent shows only while it runs, and only in its own account.\n${demoHint}`;
}
