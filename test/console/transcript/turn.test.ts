import fc from 'fast-check';
import {expect, test} from 'vitest';
import {exportMarkdown} from '../../../source/console/transcript/export.js';
import {Transcript} from '../../../source/console/transcript/transcript.js';
import {Turn} from '../../../source/console/transcript/turn.js';
import {SafeStream, safe} from '../../../source/core/text/safe.js';
import {newUserSeed} from '../../../source/library/identity/keys.js';
import {plain} from '../../../source/tui/text/style.js';
import {check} from '../../support/property.js';

const look = {now: 0, showsTools: true};
const stamp = event => ({turn: 't', at: 0, ...event});
const opening = stamp({type: 'prompt', text: 'go', files: []});

function turnOf(...events) {
	const turn = new Turn(opening, look);
	for (const event of events) turn.apply(stamp(event));
	return turn;
}

function transcriptOf(...turns) {
	return Object.assign(new Transcript('agent', look), {turns});
}

const shown = transcript =>
	plain(
		transcript
			.blocks()
			.flatMap(block => block.rows(60))
			.join('\n'),
	);

test('controls that were escaped inside a tool status stay inert once decoded', () => {
	const hostile = '\x1b]52;c;eA==\x07\u202e';
	const use = `tool_use:${JSON.stringify({id: '1', name: hostile, input: {command: hostile}})}`;
	const result = `tool_result:${JSON.stringify({tool_use_id: '1', output: hostile})}`;
	const text = shown(transcriptOf(turnOf(...[use, result].map(status => ({type: 'status', text: safe(status)})))));
	expect(text).toContain('␛]52');
	expect(text).not.toMatch(/[\x1b\x07\u202e]/);
});

test('a stored turn without an ending is incomplete, and its question expired', () => {
	const turn = Turn.restore([opening, stamp({type: 'query', query: 0, text: 'May I?'})], look);
	expect([turn.ending.outcome, turn.query(0).state]).toEqual(['incomplete', 'expired']);
});

test('trimming drops old turns and old output, but never a question that can be answered', () => {
	const old = turnOf({type: 'text', text: 'old turn'}, {type: 'end', outcome: 'complete', text: ''});
	const open = turnOf(
		{type: 'query', query: 0, text: 'May I?'},
		{type: 'text', text: `${'a line\n\n'.repeat(9000)}last`},
	);
	open.query(0).isAnswerable = true;
	const transcript = transcriptOf(old, open);
	transcript.trim(10_000);
	expect(transcript.size).toBeLessThanOrEqual(10_000);
	expect(shown(transcript)).toMatch(/Older turns.*earlier output was dropped.*May I\?.*last/s);
	expect(shown(transcript)).not.toContain('old turn');
});

test('an export fences a question so that it cannot break out', () => {
	const turn = turnOf(
		{type: 'query', query: 0, text: '```\n# heading'},
		{type: 'answer', query: 0, outcome: 'sent', text: 'no'},
	);
	expect(exportMarkdown(transcriptOf(turn), 'title')).toContain('````\n```\n# heading\n````\n\nAnswer:');
});

test('however a reply is chunked, the same safe text comes out, without its seed', () => {
	const seed = newUserSeed();
	const pieces = fc.array(fc.constantFrom(`${seed} `, 'SURE', 'S', ' ', '\x1b[31m', '\x1b]0;x\x07', '\r\n', 'é👍'));
	const through = chunks => {
		const stream = new SafeStream();
		return chunks.map(chunk => stream.push(chunk)).join('') + stream.end();
	};

	check(
		fc.property(pieces, fc.integer({min: 1, max: 40}), (parts, size) => {
			const text = parts.join('');
			const chunked = through(text.match(new RegExp(`.{1,${size}}`, 'gs')) ?? []);
			expect(chunked).toBe(through([text]));
			expect(chunked).not.toContain(seed.slice(-20));
		}),
	);
});
