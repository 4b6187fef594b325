// What any command can ask of a project's background process.
import {setTimeout as sleep} from 'node:timers/promises';
import {shown} from '../../library/connection/files.js';
import {Failure} from '../../library/protocol/failure.js';
import {logFileIn} from './log.js';
import type {ClientMessage, ProcessMessage, Status, ToProcess} from './messages.js';
import {connectIn} from './socket.js';

/** An answer may have to wait for the last process's agents to end, and a status never does. */
const [patienceMs, statusMs] = [30_000, 5000];

/** Sends a message, and gives the first that is no news for a console. Gives nothing if the process hangs up. */
export async function request(
	folder: string,
	channel: ToProcess,
	message: ClientMessage,
): Promise<ProcessMessage | undefined> {
	const answered = new AbortController();
	const giveUp = (): never => {
		channel.close();
		const remedy = `It may be frozen. Its process ID is in ${shown(logFileIn(folder))}`;
		throw new Failure('unreachable', `The background process does not answer. ${remedy}`);
	};

	const answer = async (): Promise<ProcessMessage | undefined> => {
		const next = await channel.next();
		return next && ['log', 'sessions', 'stopped'].includes(next.type) ? answer() : next;
	};

	channel.send(message);
	const limit = sleep(message.type === 'status' ? statusMs : patienceMs, undefined, {signal: answered.signal});
	return Promise.race([answer(), limit.then(giveUp)]).finally(() => answered.abort());
}

/** Gives nothing if no process runs for the project that keeps its state in this folder. */
export async function statusIn(folder: string): Promise<Status | undefined> {
	const channel = await connectIn(folder);
	const answer = channel && (await request(folder, channel, {type: 'status'}));
	channel?.close();
	return answer?.type === 'status' ? answer : undefined;
}

/** Resolves once the process and its agents have ended. False if there was none. */
export async function stopIn(folder: string): Promise<boolean> {
	const channel = await connectIn(folder);
	if (channel) await request(folder, channel, {type: 'stop'});
	return channel !== undefined;
}
