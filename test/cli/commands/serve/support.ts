import {startServer} from '../../../support/nats.js';
import {startServe} from '../../../support/serving.js';
import {until} from '../../../support/wait.js';

export const sh = (script: string) => ['sh', '-c', script];

/** Serves a program, and connects a caller that logs in with `login`. */
export const serving = async (command: string[], {flags = ['--allow-anyone'], server = undefined, ...options} = {}) =>
	startServe(server ?? (await startServer()), [...flags, '--', ...command], options);

/** The words on the first line of a reply. */
export async function firstWords(reply: {text(): string}) {
	await until(() => reply.text().includes('\n'));
	return reply.text().split('\n')[0].split(' ');
}
