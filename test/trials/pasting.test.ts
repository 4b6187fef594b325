import {expect, test} from 'vitest';
import {promptsTo, stage} from './support/stage.js';

const lines = Array.from({length: 200}, (_, index) => `línea ${index}\tof the paste\r\n`).join('');
/** Typed on an empty draft, the last two would open the palette and the help. */
const texts = ['', '/quit ', '? '].map(start => start + lines);

/** Blocks, since the emulator's work on the event loop would make a timer late. */
const pause = (milliseconds: number) => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, milliseconds);

async function pasteEach(start: string, end: string) {
	const {agent, ui} = await stage();
	for (const text of texts) {
		const bytes = start + text + end;
		// Within the first line or marker, within two line ends, and within the last line or marker.
		const cuts = [0, 3, bytes.indexOf('\n'), bytes.indexOf('\n', 2000), 3000, bytes.length - 3];
		for (const [index, cut] of cuts.entries()) {
			const writtenAt = performance.now();
			ui.write(bytes.slice(cut, cuts[index + 1]));
			pause(2);
			if (!start && performance.now() - writtenAt > 25) throw new Error('The machine is too busy to pace a paste');
		}

		await ui.waitFor('> [pasted 200 lines]');
		ui.write('\r');
		const turn = await agent.nextRequest();
		turn.text(`reply ${agent.requests.length}`);
		turn.end();
		await ui.waitFor(new RegExp(`reply ${agent.requests.length}.*took`, 's'));
	}

	expect(promptsTo(agent)).toEqual(texts.map(text => text.replaceAll('\r\n', '\n')));
}

test('a bracketed paste in several writes waits for Enter', () => pasteEach('\x1b[200~', '\x1b[201~'));

// Only speed marks an unbracketed paste, so a busy machine that stalls this test's writes turns it into typing.
test('an unbracketed paste in several writes waits for Enter', {retry: 8}, () => pasteEach('', ''));
