import {setTimeout as sleep} from 'node:timers/promises';
import {type BusConnection, track} from '../../core/bus/bus.js';
import {matchTarget} from '../../core/bus/targets.js';
import type {Names} from '../../core/fleet/wording.js';
import type {TrustedKeys} from '../../core/trust/trusted-keys.js';
import {survey} from '../../library/caller/discover.js';
import type {ConnectOptions} from '../../library/connection/connect.js';
import type {Agent} from '../../library/protocol/agent.js';
import {attempt, messageOf} from '../../library/protocol/failure.js';
import {type ScriptOptions, withConnection} from './connection.js';
import {note} from './output.js';

/** Like `withConnection`, with the fleet tracked meanwhile. */
export const withFleet = <T>(
	{connect, target}: ScriptOptions & {readonly target?: string},
	work: (connection: BusConnection) => Promise<T>,
): Promise<T> =>
	withConnection(connect, nc => {
		const connection = track(nc, target);
		return work(connection).finally(() => connection.tracker.stop());
	});

/** The agents that match a target and answer in time. It serves hints, so a bus that fails simply has none. */
export async function agentsWithin(ms: number, connect: ConnectOptions, target = ''): Promise<Agent[]> {
	const agents: Agent[] = [];
	const asked = withConnection(connect, nc => survey(nc, agent => agents.push(agent)));
	await Promise.race([asked.catch(() => {}), sleep(ms, undefined, {ref: false})]);
	return matchTarget(agents, target);
}

/** Names only label what is shown, so a key list that cannot be read must not keep an operator from looking. */
export function namesIn(trusted: TrustedKeys): Names | undefined {
	const tell = (error: unknown): void => note(`Senders are shown by key. ${messageOf(error)}`);
	return attempt(() => trusted.load(), tell);
}
