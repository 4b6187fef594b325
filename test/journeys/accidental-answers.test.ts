import {describe, expect, test, vi} from 'vitest';
import {ask, startChat} from '../support/chat.js';
import {send} from '../support/console.js';
import {askHost} from '../support/hosting-console.js';
import type {TestConsole} from '../support/pty.js';
import {eventually, letPass} from '../support/wait.js';

vi.setConfig({maxConcurrency: 8});

const sentence = 'yes, and 1 more';
const question = 'Delete it? 1. yes 2. no';
/** Enter as most terminals send it. */
const plainEnter = '\r';

/** A console, and a way to make one more thing wait in it. */
async function chatFor(kind: string) {
	const {agent, ui} = await startChat({isHosting: kind === 'host prompt'});
	const turn = kind === 'query' ? await ask(ui, agent) : undefined;
	return {agent, ui, turn, askPerson: () => turn?.query(question) ?? askHost(agent, question)};
}

/** This follows whatever the console sent before, so being the only answer proves that none went earlier. */
async function answerDeliberately(ui: TestConsole, answers: string[]) {
	// Straight after a refused Enter, Ctrl+O would bring the draft along.
	ui.press('right', 'ctrl+o');
	send(ui, 'no');
	await eventually(() => expect(answers).toContain('no'));
	expect(answers).toEqual(['no']);
}

async function holdEnter(ui: TestConsole, repeats: number) {
	for (let count = 0; count < repeats; count++) {
		ui.write(plainEnter);
		await letPass(30);
	}
}

describe.concurrent.each(['query', 'host prompt'])('a %s that arrives', kind => {
	test.each([
		['before a pause of 2 s', 2000, 'type'],
		['before a pause of 0.5 s', 500, 'type'],
		['with no pause', 0, 'type'],
		['before a paste', 0, 'paste'],
	] as const)('mid-sentence, %s, takes none of it', async (_, pauseMs, method) => {
		const {agent, ui, turn, askPerson} = await chatFor(kind);
		ui.type(sentence.slice(0, 1));
		await ui.waitFor('> y');
		const {answers} = askPerson();
		await letPass(pauseMs);
		if (method === 'paste') await ui.waitFor('1 waiting');
		for (const part of method === 'paste' ? [sentence.slice(1)] : sentence.slice(1)) ui[method](part);
		await ui.waitFor('1 waiting');
		await ui.waitFor(`> ${sentence} `);
		ui.write(plainEnter);
		await (turn ? ui.waitFor('Nothing was sent') : agent.nextRequest());

		await answerDeliberately(ui, answers);
		expect(agent.prompts()).toEqual([turn ? 'go' : sentence]);
		if (turn) await ui.waitFor(`│ > ${sentence} `);
	});

	test('while Enter is held down, after another, is not answered', async () => {
		const {ui, askPerson} = await chatFor(kind);
		const first = askPerson();
		await ui.waitFor('1 waiting');
		ui.press('ctrl+o');
		ui.type('yes');
		await ui.waitFor('> yes');
		await holdEnter(ui, 5);
		await eventually(() => expect(first.answers).toEqual(['yes']));
		await ui.waitForGone('1 waiting');
		const second = askPerson();
		await Promise.all([holdEnter(ui, 15), ui.waitFor('1 waiting')]);
		await holdEnter(ui, 5);

		await answerDeliberately(ui, second.answers);
		expect(first.answers).toEqual(['yes']);
	});
});

test.concurrent('Enter held down over a draft answers neither of two queries', async () => {
	const {agent, ui, askPerson} = await chatFor('query');
	const first = askPerson();
	ui.type(sentence);
	await ui.waitFor(screen => screen.includes('1 waiting') && screen.includes(sentence));
	await holdEnter(ui, 5);
	const second = askPerson();
	await Promise.all([holdEnter(ui, 10), ui.waitFor('2 waiting')]);
	await holdEnter(ui, 5);

	await answerDeliberately(ui, first.answers);
	await answerDeliberately(ui, second.answers);
	await ui.waitFor(`│ > ${sentence} `);
	expect(agent.prompts()).toEqual(['go']);
});
