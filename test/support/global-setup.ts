import {findNatsServer} from '../../source/cli/nats-server/find.js';

/** Finds the server once. Test workers and the programs that they start inherit the answer. */
export async function setup(): Promise<void> {
	process.env.AGENT_CONSOLE_NATS_SERVER = await findNatsServer({minVersion: '2.10', say: console.error});
}
