import type {Connection} from '../../library/index.js';
import {type Script, type ScriptContext, scriptedService} from './script.js';

const aliveMs = 12_000;
// Long enough to miss three heartbeats, and to be seen offline.
const deadMs = 9000;

async function comeAlive(context: ScriptContext): Promise<Connection> {
	const nc = await context.connect();
	const service = scriptedService(context, {
		nc,
		agent: 'flaky',
		name: 'worker',
		description: 'It dies and returns every 20 s or so, and is unsigned. Prompt it to see a reply cut off.',
		identity: undefined,
		// This agent closes its connection on purpose, so errors after that are not reported.
		onError: error => nc.isClosed() || context.onError(error),
	});
	service.onPrompt(async (_envelope, stream) => {
		await stream.send('I will count until my connection drops:');
		for (let count = 1; ; count++) {
			await context.pause(500, stream.signal);
			await stream.send(` ${count}`);
		}
	});
	await service.start();
	return nc;
}

async function dieAndReturn(context: ScriptContext, first: Connection): Promise<never> {
	for (let nc = first; ; nc = await comeAlive(context)) {
		await context.pause(aliveMs);
		// Without stopping the service first, so that callers get no goodbye, as in a crash.
		await nc.close();
		await context.pause(deadMs);
	}
}

export const flaky: Script = async context => {
	dieAndReturn(context, await comeAlive(context)).catch(context.onError);
};
