import {readFileSync} from 'node:fs';
import path from 'node:path';
import {expect, test} from 'vitest';
import {maxTranscriptSize} from '../../source/console/transcript/transcript.js';
import {ask, startChat, streamLines} from '../support/chat.js';
import {mockAgent} from '../support/mock-agent.js';
import {preload} from '../support/preload.js';
import {eventually} from '../support/wait.js';

const half = 50_000;
const batch = 2000;
/** Long enough for the first half of the chunks to fill the transcript. */
const tail = ' word'.repeat(Math.ceil(maxTranscriptSize / half / 5));

test('the heap levels off once the transcript is full', async () => {
	const {server, agent, ui} = await startChat({env: {...preload('heap'), NODE_ENV: undefined}});
	await Promise.all(
		Array.from({length: 100}, (_, index) => mockAgent(server, {name: `w${index}`, intervalSeconds: 1})),
	);
	await ui.waitFor('101 online');
	const turn = await ask(ui, agent);

	async function heapAfterHalf(index: number): Promise<number> {
		for (let sent = index * half; sent < (index + 1) * half; sent += batch) {
			streamLines(turn, sent, sent + batch, tail);
			await ui.waitFor(`line ${sent + batch - 1}.`);
		}

		ui.signal('SIGUSR2');
		return eventually(() => {
			const bytes = Number(readFileSync(path.join(ui.home, 'heap'), 'utf8').split('\n')[index]);
			expect(bytes).toBeGreaterThan(0);
			return bytes;
		});
	}

	const whenFull = await heapAfterHalf(0);
	const atEnd = await heapAfterHalf(1);
	// Keeping the second half would take more than twice this.
	expect(atEnd - whenFull).toBeLessThan(maxTranscriptSize / 2);
});
