import fs from 'node:fs';
import path from 'node:path';
import {expect, test} from 'vitest';
import {search} from '../../../source/console/transcript/search.js';
import {limitMemory, maxTranscriptSize} from '../../../source/console/transcript/transcript.js';
import {setUp} from '../../core/history/support.js';
import {addTurn, exported, onScreen, startTurn, transcriptOf} from './support.js';

const filler = `${'lorem ipsum '.repeat(16)}\n\n`.repeat(50);
const numbered = (from, to) =>
	Array.from({length: to - from}, (_, index) => `line ${from + index} ${'a*b*c '.repeat(30)}\n`);
const limit = transcript => limitMemory([transcript], transcript);
const find = (transcript, needle, direction = -1, start = 'window') =>
	search(transcript, {needle, direction, start, isWanted: () => true});

/** Writes a conversation, and gives it as it stands then and as a later console opens it. */
function conversation(write) {
	const {open} = setUp();
	const history = open();
	const live = transcriptOf(history);
	write(live, history);
	history.close();
	const reopened = transcriptOf(open());
	reopened.open();
	return [live, reopened];
}

test('search, scrolling and export reach all of 3,000 turns, in bounded memory', async () => {
	const both = conversation((live, history) => {
		for (let number = 0; number < 3000; number++) {
			addTurn(live, history, `reply ${number}.\n\n${filler}`);
			if (number % 100 === 99) limit(live);
		}
	});
	for (const transcript of both) {
		expect(await find(transcript, 'reply 0.')).toBe(true);
		expect(onScreen(transcript)).toContain('reply 0.');
		expect(await find(transcript, 'reply 2999.', 1, 'match')).toBe(true);
		expect(await find(transcript, 'in no turn')).toBe(false);
		expect(onScreen(transcript)).toContain('reply 2999.');
		expect(exported(transcript).match(/^reply \d+/gm)).toEqual(Array.from({length: 3000}, (_, n) => `reply ${n}`));
		limit(transcript);
		expect(transcript.size).toBeLessThanOrEqual(maxTranscriptSize);
	}
});

test('a reply of 20 MB is kept whole, read in pages, and exported exactly', async () => {
	const text = `\`\`\`\n${numbered(0, 110_000).join('')}\`\`\`\nThe conclusion.`;
	const both = conversation((live, history) => {
		const log = startTurn(live, history);
		for (let start = 0; start < text.length; start += 500_000) {
			log.add({type: 'text', text: text.slice(start, start + 500_000)});
			limit(live);
		}

		log.end({outcome: 'complete', text: ''});
	});
	for (const transcript of both) {
		expect(onScreen(transcript)).toMatch(/The conclusion\.\s+took/);
		expect(await find(transcript, 'line 50000 ')).toBe(true);
		// Still inside its code block, far from where that began.
		expect(onScreen(transcript)).toContain('line 50000 a*b*c');
		transcript.viewport.toTop();
		expect(onScreen(transcript)).toMatch(/^you.*line 0 /s);
		expect(exported(transcript).endsWith(`## agent\n\n${text}\n`)).toBe(true);
		limit(transcript);
		expect(transcript.size).toBeLessThanOrEqual(maxTranscriptSize);
	}
});

test('paging up and down passes every line once, while pages come and go', () => {
	const [, transcript] = conversation((live, history) => {
		for (let turn = 0; turn < 3; turn++) addTurn(live, history, '```\n', ...numbered(turn * 1500, (turn + 1) * 1500));
	});
	const sweep = direction => {
		const seen = [];
		for (let before = '', screen = onScreen(transcript, 400); screen !== before; ) {
			const numbers = (screen.match(/(?<=line )\d+/g) ?? []).map(Number);
			seen.push(...(direction < 0 ? numbers.reverse() : numbers));
			transcript.viewport.scroll(direction * 398);
			transcript.trim(200_000);
			expect(transcript.size).toBeLessThan(450_000);
			[before, screen] = [screen, onScreen(transcript, 400)];
		}

		return [...new Set(seen)];
	};

	const all = Array.from({length: 4500}, (_, number) => number);
	expect(sweep(-1)).toEqual(all.toReversed());
	expect(sweep(1)).toEqual(all);
	expect(transcript.viewport.isFollowing).toBe(true);
});

test('without history, old output is dropped with a note, and an open turn stays', () => {
	const transcript = transcriptOf();
	startTurn(transcript, undefined, 'still open');
	for (let number = 0; number < 5; number++) addTurn(transcript, undefined, `reply ${number}\n\n${filler}`);
	transcript.trim(15_000);
	expect(exported(transcript).match(/dropped|^still open|reply \d/gm)).toEqual(['dropped', 'still open', 'reply 4']);
});

test('past the total limit the biggest transcripts give way, but not a small one or the one in view', () => {
	const transcripts = [10, ...Array(9).fill(35)].map(turns => {
		const transcript = transcriptOf();
		for (let turn = 0; turn < turns; turn++)
			startTurn(transcript, undefined, 'x'.repeat(99_000)).end({outcome: 'complete', text: ''});
		return transcript;
	});
	limitMemory(transcripts, transcripts[1]);
	expect(transcripts.reduce((sum, {size}) => sum + size, 0)).toBeLessThanOrEqual(24_000_000);
	expect(transcripts.map(({isCutShort}) => isCutShort)).toEqual([false, false, ...Array(8).fill(true)]);
});

test('history and drafts that version 0.1.0 wrote open whole', () => {
	const {open, state} = setUp();
	fs.cpSync(path.join(import.meta.dirname, 'written-by-0.1.0'), state, {recursive: true});
	const history = open();
	expect([history.recent(5), [...history.takeDrafts()]]).toEqual([
		['echo/alice/one'],
		[['echo/alice/one', 'half\nwritten']],
	]);
	expect(exported(transcriptOf(history))).toMatchInlineSnapshot(`
		"# title

		## you, 2026-01-01T00:00:00.100Z

		clean up

		*▤ notes.md (12 B)*

		## agent

		Tool call:

		\`\`\`
		Read a.json
		path: a.json
		\`\`\`

		Result:

		\`\`\`
		{}
		\`\`\`

		Found **two**.

		Question (sent):

		\`\`\`
		rm -rf build?
		\`\`\`

		Answer:

		\`\`\`
		yes
		\`\`\`

		*! Skipped a damaged attachment.*

		*▤ log.txt (2 KB)*

		Done. 完了

		## you, 2026-01-01T00:00:01.100Z

		again

		## agent

		Start

		*╌╌ incomplete · The connection broke here.*

		*incomplete · Part may be missing.*
		"
	`);
	const inbox = history.reader('inbox');
	expect(inbox.older().map(page => inbox.read(page))).toMatchObject([
		{
			opening: {text: 'Deploy?', from: {trust: 'verified'}},
			records: [{from: {address: 'ci/ops/prod'}}, {text: 'yes'}, {outcome: 'sent'}],
		},
	]);
});
