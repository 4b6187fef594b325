// What any command can ask of a project's background process.
import {createHash} from 'node:crypto';
import {setTimeout as sleep} from 'node:timers/promises';
import {shown} from '../../library/connection/files.js';
import {Failure} from '../../library/protocol/failure.js';
import {graceMs, signalGroup} from '../programs/group.js';
import {groupsWithVariable} from '../programs/processes.js';
import {logFileIn} from './log.js';
import type {ClientMessage, ProcessMessage, Status, ToProcess} from './messages.js';
import {connectIn} from './socket.js';

/** Most answers come at once. One may have to wait for the last process's agents to end, but a status never does. */
const [briefMs, patienceMs, statusMs] = [1000, 30_000, 5000];

/** Rejects once the process has had its time, which is short if it cannot even give its status. */
async function losePatience(folder: string, {type}: ClientMessage, signal: AbortSignal): Promise<never> {
	await sleep(type === 'status' ? statusMs : briefMs, undefined, {signal});
	if (type !== 'status') {
		await statusIn(folder);
		await sleep(patienceMs, undefined, {signal});
	}

	const remedy = `To end it, run in its project: agent-console run --stop\nIts log is ${shown(logFileIn(folder))}`;
	throw new Failure('unreachable', `The background process does not answer, and may be frozen. ${remedy}`);
}

/** Sends a message, and gives the first that is no news for a console. Gives nothing if the process hangs up. */
export async function request(
	folder: string,
	channel: ToProcess,
	message: ClientMessage,
): Promise<ProcessMessage | undefined> {
	const answer = async (): Promise<ProcessMessage | undefined> => {
		const next = await channel.next();
		return next && ['log', 'sessions', 'stopped'].includes(next.type) ? answer() : next;
	};

	const answered = new AbortController();
	channel.send(message);
	try {
		return await Promise.race([answer(), losePatience(folder, message, answered.signal)]);
	} catch (error) {
		channel.close();
		throw error;
	} finally {
		answered.abort();
	}
}

/** Gives nothing if no process runs for the project that keeps its state in this folder. */
export async function statusIn(folder: string): Promise<Status | undefined> {
	const channel = await connectIn(folder);
	const answer = channel && (await request(folder, channel, {type: 'status'}));
	channel?.close();
	return answer?.type === 'status' ? answer : undefined;
}

/** The variable by which a project's process is found if it does not answer. Nothing that it starts inherits it. */
export const projectVariable = 'AGENT_CONSOLE_PROJECT';

/** That variable's value. A path could have spaces, at which `ps` splits. */
export const projectIdOf = (folder: string): string => createHash('sha256').update(folder).digest('hex');

/** Resolves once the process and its agents have ended, by force if need be. False if there was none. */
export async function stopIn(folder: string): Promise<boolean> {
	try {
		const channel = await connectIn(folder);
		if (channel) await request(folder, channel, {type: 'stop'});
		return channel !== undefined;
	} catch (error) {
		const groups = groupsWithVariable(`${projectVariable}=${projectIdOf(folder)}`);
		const killed = groups.filter(group => signalGroup(group, 'SIGKILL'));
		if (killed.length === 0) throw error;
		// Its guards now end the server and the agents, which get this long before they too are killed.
		await sleep(graceMs + briefMs);
		return true;
	}
}
