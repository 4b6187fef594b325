import {createUser} from '@nats-io/nkeys';
import fc from 'fast-check';
import {expect, test} from 'vitest';
import {newEditor} from '../../../source/console/state/editor.js';
import {editingKeys} from '../../../source/tui/editor/keys.js';
import {widthOf} from '../../../source/tui/text/width.js';
import {check} from '../../support/property.js';

const long = 'a line\n'.repeat(200);

function typed(text: string, keys = ''): Editor {
	const editor = newEditor();
	for (const character of text) editor.insert(character);
	for (const name of keys.split(' ')) editor.handleKey(name);
	return editor;
}

test.each([
	['a👩‍👩‍👧', 'left', 'a|👩‍👩‍👧'],
	['🇳🇴🇸🇪', 'backspace', '🇳🇴|'],
	['e\u0301x', 'home delete', '|x'],
	['one two-three ', 'alt+b', 'one two-|three '],
	['one two', 'ctrl+a alt+f', 'one| two'],
	['one two-three ', 'ctrl+w', 'one |'],
	['one two', 'home alt+d', '| two'],
	['one\ntwo', 'ctrl+u ctrl+u', 'one|'],
	['one\ntwo', 'up ctrl+k', 'one|two'],
	['a b c', 'ctrl+w ctrl+w home ctrl+y', 'b c|a '],
	['one two', 'ctrl+_', 'one |'],
	['one two', 'ctrl+u ctrl+/', 'one two|'],
	['abcd\nx\n日本語', 'left up up', 'abcd|\nx\n日本語'],
])('%j then %s gives %j', (text, keys, expected) => {
	const editor = typed(text, keys);
	editor.insert('|');
	expect(editor.text).toBe(expected);
});

test('leaves other keys, and up or down at the edge, to the caller', () => {
	const editor = typed('one two');
	editor.layout(5, 5);
	const results = ['enter', 'down', 'up', 'up', 'down'].map(name => editor.handleKey(name));
	expect(results).toEqual([false, false, true, false, true]);
});

test('a long paste is one token that can be cut, put back and undone', () => {
	const editor = typed('see ');
	editor.paste(long);
	expect(editor.layout(40, 5)).toEqual({rows: ['see [pasted 200 lines]'], cursor: {x: 22, y: 0}});
	editor.handleKey('backspace');
	expect(editor.text).toBe('see ');
	editor.handleKey('ctrl+_');
	expect(editor.text).toBe(`see ${long}`);
	editor.handleKey('ctrl+w');
	editor.reset();
	editor.handleKey('ctrl+_');
	expect(editor.isEmpty).toBe(true);
	editor.handleKey('ctrl+y');
	expect(editor.text).toBe(long);
});

test('set folds, and set and clear can be undone', () => {
	const editor = typed('draft');
	editor.set('x'.repeat(1500));
	expect(editor.layout(40, 1).rows).toEqual(['[pasted 1,500 characters]']);
	editor.clear();
	editor.handleKey('ctrl+_');
	editor.handleKey('ctrl+_');
	expect(editor.text).toBe('draft');
});

test('no typed character stands for a fold', () => {
	const editor = newEditor();
	editor.paste(long);
	editor.insert('\u{100000}');
	expect(editor.text).toBe(`${long}\u{100000}`);
});

test('wraps wide characters, and keeps a cell for the cursor', () => {
	expect(typed('日本語한글').layout(7, 5)).toEqual({rows: ['日本語', '한글'], cursor: {x: 4, y: 1}});
	expect(typed('abcd').layout(4, 5)).toEqual({rows: ['abcd', ''], cursor: {x: 0, y: 1}});
});

test('scrolls only when the cursor leaves the window', () => {
	const editor = typed('1\n2\n3\n4');
	const windows = [0, 1, 2].map(() => {
		const {rows} = editor.layout(9, 2);
		editor.handleKey('up');
		return rows.join('');
	});
	expect(windows).toEqual(['34', '34', '23']);
});

test('shows neither controls nor seeds, but sends both', () => {
	const user = createUser();
	const text = `\x1b[2J ${Buffer.from(user.getSeed())} ${user.getPublicKey()}`;
	const editor = typed(text);
	expect(editor.layout(20, 20).rows.join('')).toBe(`␛[2J ${'•'.repeat(58)} ${user.getPublicKey()}`);
	expect(editor.text).toBe(text);
});

test('after any edits the rows fit, hold the cursor, and undo back to nothing', () => {
	const text = fc.constantFrom('word', ' ', '\n', '\t', '\r', '日本', '👩‍👩‍👧', '\u0301', '\x1b', '\u202e', long);
	const step = fc.oneof(
		fc.tuple(fc.constantFrom('insert', 'paste', 'set'), text),
		fc.tuple(fc.constant('handleKey'), fc.constantFrom(...editingKeys.flatMap(({keys}) => keys))),
	);
	check(
		fc.property(fc.array(step, {size: 'medium'}), fc.integer({min: 1, max: 20}), (steps, width) => {
			const editor = newEditor();
			for (const [method, argument] of steps) {
				editor[method](argument);
				const {rows, cursor} = editor.layout(width, 3);
				expect(rows.length <= 3 && cursor.y < rows.length && cursor.x < width).toBe(true);
				expect(rows.filter(row => widthOf(row) > width || /[\p{Cc}\u202e]/u.test(row))).toEqual([]);
			}

			for (const _ of steps) editor.handleKey('ctrl+_');
			expect(editor.text).toBe('');
		}),
		100,
	);
});
