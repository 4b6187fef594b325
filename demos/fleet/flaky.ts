import type {Connection} from 'agent-console';
import {type Script, type Stage, scriptedService} from './stage.js';

const aliveMs = 12_000;
// Long enough to miss three heartbeats, and to be seen offline.
const deadMs = 9000;

async function comeAlive(stage: Stage): Promise<Connection> {
	const nc = await stage.connect();
	const service = scriptedService(stage, {
		nc,
		agent: 'flaky',
		name: 'worker',
		description: 'It dies and returns every 20 s or so, and is unsigned. Prompt it to see a reply cut off.',
		identity: undefined,
		// Losing the connection is its part.
		onError: error => nc.isClosed() || stage.onError(error),
	});
	service.onPrompt(async (_envelope, stream) => {
		await stream.send('I will count until my connection drops:');
		for (let count = 1; ; count++) {
			await stage.pause(500, stream.signal);
			await stream.send(` ${count}`);
		}
	});
	await service.start();
	return nc;
}

async function dieAndReturn(stage: Stage, first: Connection): Promise<never> {
	for (let nc = first; ; nc = await comeAlive(stage)) {
		await stage.pause(aliveMs);
		// Without stopping the service first, so that callers get no goodbye, as in a crash.
		await nc.close();
		await stage.pause(deadMs);
	}
}

export const flaky: Script = async stage => {
	dieAndReturn(stage, await comeAlive(stage)).catch(stage.onError);
};
