import {expect, test} from 'vitest';
import {ask, startChat} from '../../support/chat.js';
import {askHost} from '../../support/hosting-console.js';
import {eventually} from '../../support/wait.js';

test.concurrent.each(['closing the window', 'SIGHUP', 'SIGTERM'] as const)('%s sends no typed answer', async way => {
	const {agent, ui} = await startChat({isHosting: true});
	const turn = await ask(ui, agent);
	const request = askHost(agent, 'May I deploy?');
	const query = turn.query('Run rm -rf build?');
	await ui.waitFor('2 waiting');
	ui.press('ctrl+o', 'ctrl+n');
	ui.type('yes');
	await ui.waitFor(screen => screen.includes('May I deploy?') && screen.includes('> yes'));
	ui.press('ctrl+n');
	ui.type('yes');
	await ui.waitFor('answer> yes');

	if (way === 'closing the window') ui.hangUp();
	else ui.signal(way);
	await ui.exited;

	// The server has then read the console's connection up to its goodbye, and relayed it all.
	await eventually(() => expect(agent.nc.request(turn.reply)).rejects.toThrow('no responders'));
	expect(query.answers).toEqual([]);
	expect(request.answers).toEqual([]);
});
