import {expect, test} from 'vitest';
import {contentsOf, linesOf} from '../../../source/core/inbox/contents.js';
import {newCallId} from '../../../source/library/index.js';

const shown = (envelope = {}) => [...linesOf(contentsOf({prompt: 'Go?', attachments: [], extras: {}, ...envelope}))];
const file = (content, filename = 'f') => ({filename, content: Buffer.from(content)});
const shownFile = content => shown({attachments: [file(content)]}).slice(2);

test('a run of blank lines is one line that gives its length', () => {
	expect(shown({prompt: `Fine?\n\nSure.${'\n \t'.repeat(60)}\nDrop it`})).toEqual([
		'┃ Fine?',
		'┃ ',
		'┃ Sure.',
		'⋮ 60 blank lines',
		'┃ Drop it',
	]);
});

test('further fields are listed, of the envelope and of a file', () => {
	const extras = {call_id: newCallId(), confirm: true, target: 'prod', 'a\nb': ['\u202e']};
	expect(shown({extras, attachments: [{...file('x'), extras: {mode: 777}}]})).toEqual([
		'┃ Go?',
		'+ further fields',
		'│ target: "prod"',
		'│ a␊b: ["‹U+202E›"]',
		'▤ f (1 B)',
		'│ x',
		'+ further fields of that file',
		'│ mode: 777',
	]);
});

test('a field too deep to print is said to be that, and counts as unreadable', () => {
	const deep = JSON.parse('['.repeat(100_000) + ']'.repeat(100_000));
	expect(contentsOf({prompt: 'Go?', attachments: [], extras: {deep}})[1]).toMatchObject({isUnreadable: true});
});

test('a file’s name is whole, and on one line', () => {
	const name = `${'a'.repeat(300)}\nrm -rf`;
	expect(shown({attachments: [file('', name)]})[1]).toBe(`▤ ${'a'.repeat(300)}␊rm -rf (0 B)`);
});

test.each([
	[
		[0x63, 0xe9, 0xc3, 0xa9, 0xed, 0xa0],
		['! bytes that are not UTF-8 are escaped', '│ c‹\\xE9›é‹\\xED›‹\\xA0›'],
	],
	['\x1b[8mhid\x1b[m\x1b[2J', ["! has the sender's colour codes", '│ hid␛[2J']],
	['\ufeffa\r\nb\r\n', ['! starts with a BOM', '! lines end in CRLF', '│ a', '│ b']],
	['-a\r\n+a\n', ['│ -a␍', '│ +a']],
	['a\0', ['! a binary file, not shown']],
	[Buffer.from('\ufeff-é\r\n', 'utf16le'), ['! saved as UTF-16', '! lines end in CRLF', '│ -é']],
	[Buffer.from('\ufeff+😀\n', 'utf16le').swap16(), ['! saved as UTF-16', '│ +😀']],
	[Buffer.from('\ufeff\0a\0', 'utf16le'), ['! a binary file, not shown']],
	[[0xff, 0xfe, 0x61, 0, 0x62], ['! a binary file, not shown']],
])('the file %j is shown with what was changed', (content, lines) => {
	expect(shownFile(content)).toEqual(lines);
});

test.each([
	['9007199254740991', []],
	['12345678901234567891', ['a number is too large to show exactly']],
	['-1e999', ['a number is too large to show exactly']],
])('a field that holds %s says whether it is shown exactly', (number, notes) => {
	const extras = JSON.parse(`{"account": {"ids": [${number}]}}`);
	expect(contentsOf({prompt: 'Pay?', attachments: [], extras})[1].notes).toEqual(notes);
});
