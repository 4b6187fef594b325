import {expect, test} from 'vitest';
import {setUp} from '../../core/history/support.js';
import {addTurn, exported, onScreen, startTurn, transcriptOf} from './support.js';

test('controls that were escaped inside a tool status stay inert once decoded', () => {
	const hostile = '\x1b]52;c;eA==\x07\u202e';
	const use = `tool_use:${JSON.stringify({id: '1', name: hostile, input: {command: hostile}})}`;
	const result = `tool_result:${JSON.stringify({tool_use_id: '1', output: hostile})}`;
	const transcript = transcriptOf();
	addTurn(transcript, undefined, ...[use, result].map(text => ({type: 'status', text})));
	expect(onScreen(transcript)).toContain('␛]52');
	expect(onScreen(transcript)).not.toMatch(/[\x1b\x07\u202e]/);
});

test('a stored turn without an ending is incomplete, and its question expired', () => {
	const history = setUp().open();
	startTurn(transcriptOf(history), history).add({type: 'query', query: 0, text: 'May I?'});
	history.close();
	const reopened = transcriptOf(history);
	reopened.open();
	expect(onScreen(reopened)).toMatch(/asks · expired.*May I\?.*incomplete/s);
});

test('an export fences a question so that it cannot break out', () => {
	const transcript = transcriptOf();
	const question = {type: 'query', query: 0, text: '```\n# heading'};
	addTurn(transcript, undefined, question, {type: 'answer', query: 0, outcome: 'sent', text: 'no'});
	expect(exported(transcript)).toContain('````\n```\n# heading\n````\n\nAnswer:');
});
