import fc from 'fast-check';
import {afterEach, beforeEach, expect, test, vi} from 'vitest';
import {type Input, InputDecoder} from '../../../source/tui/terminal/input.js';
import {check} from '../../support/property.js';

beforeEach(() => vi.useFakeTimers());
afterEach(() => vi.useRealTimers());

/** Feeds reads, with numbers as pauses in milliseconds. */
function feed(...steps: (string | Buffer | number)[]): Input[] {
	const inputs: Input[] = [];
	const decoder = new InputDecoder(batch => inputs.push(...batch));
	for (const step of steps) {
		if (typeof step === 'number') vi.advanceTimersByTime(step);
		else decoder.push(Buffer.from(step));
	}

	decoder.stop();
	return inputs;
}

const settle = 10_000;
const names = (inputs: Input[]) => inputs.map(input => (input.type === 'key' ? input.name : input.type));
const cuts = fc.array(fc.nat(), {maxLength: 8});

function split(text: string, at: number[]): (Buffer | number)[] {
	const bytes = Buffer.from(text);
	const ends = [...new Set([...at.map(cut => (cut % bytes.length) + 1), bytes.length])].sort((a, b) => a - b);
	return ends.flatMap((end, index) => [bytes.subarray(ends[index - 1] ?? 0, end), 2]);
}

const keys = Object.entries({
	G: 'G',
	日: '日',
	'😀': '😀',
	' ': 'space',
	'\t': 'tab',
	'\n': 'ctrl+j',
	'\x0f': 'ctrl+o',
	'\x1f': 'ctrl+_',
	'\x7f': 'backspace',
	'\b': 'ctrl+h',
	'\x1bb': 'alt+b',
	'\x1b\r': 'alt+enter',
	'\x1b\x7f': 'alt+backspace',
	'\x1b[A': 'up',
	'\x1bOH': 'home',
	'\x1b[Z': 'shift+tab',
	'\x1b[3~': 'delete',
	'\x1b[6~': 'pagedown',
	'\x1b[1;5D': 'ctrl+left',
	'\x1b[13u': 'enter',
	'\x1b[27u': 'escape',
	'\x1b[13;2u': 'shift+enter',
	'\x1b[9;2u': 'shift+tab',
	'\x1b[99;133u': 'ctrl+c',
	'\x1b[45;6u': 'ctrl+_',
	'\x1b[47;5u': 'ctrl+/',
	'\x1b[57414u': 'enter',
	'\x1b[57419u': 'up',
	'\x1b[27;2;13~': 'shift+enter',
	'\x1b[1089::99;5u': 'ctrl+c',
	'\x1b[1089;5u': 'ctrl+c',
	'\x1b[27;5;1097~': 'ctrl+o',
	'\x1b[968::99;5u': 'ctrl+c',
	'\x1b[106::99;5u': 'ctrl+j',
	'\x1bи': 'alt+b',
	'\x1b[44:60;4u': 'alt+<',
	'\x1b[127;5u': 'ctrl+backspace',
	'\x1b[27;5;127~': 'ctrl+backspace',
	'\x1b[3;5~': 'ctrl+delete',
	'\x1b[3^': 'ctrl+delete',
	'\x1bOd': 'ctrl+left',
});

test.each([...keys, ['\r', 'enter'], ['\x1b\x1b[D', 'alt+left']])('%j is %s, at once', (bytes, name) => {
	expect(names(feed(bytes))).toEqual([name]);
});

test('only printable keys have text', () => {
	expect(feed('? \x01')).toEqual([
		{type: 'key', name: '?', text: '?'},
		{type: 'key', name: 'space', text: ' '},
		{type: 'key', name: 'ctrl+a'},
	]);
});

test('reports clicks and the wheel, but not releases', () => {
	expect(feed('\x1b[<0;1;2M\x1b[<0;1;2m\x1b[<65;300;4M')).toEqual([
		{type: 'mouse', action: 'click', x: 0, y: 1},
		{type: 'mouse', action: 'wheel-down', x: 299, y: 3},
	]);
});

test.each([
	'\x1b]11;rgb:00/00/00\x07',
	'\x1bP>|tmux\x1b\\',
	'\x1b[?1u',
	'\x1b[?1007;1$y',
	'\x1b[5;9R',
	'\x1b[I',
	'\x1b[15~',
	'\x1b[M y!',
	'\x1b[13;1:3u',
	'\x1b[9999999u',
])('drops %j however it is split', sequence => {
	expect(names(feed(...[...sequence, 'x'], settle))).toEqual(['x']);
});

test('waits briefly to tell Esc from the start of a sequence', () => {
	expect(feed('\x1b')).toEqual([]);
	expect(names(feed('\x1b', 40, 'b'))).toEqual(['escape', 'b']);
	expect(names(feed('\x1b\x1b', 40))).toEqual(['escape', 'escape']);
	expect(names(feed('\x1b', 40, '[200~y\r\x1b[201~'))).toEqual(['escape', 'paste']);
});

test('an Enter that nothing follows is a key', () => {
	expect(names(feed('\x0fy\r'))).toEqual(['ctrl+o']);
	expect(names(feed('\x0fy\r', 40))).toEqual(['ctrl+o', 'y', 'enter']);
	expect(names(feed('y', 40, '\r'))).toEqual(['y', 'enter']);
	expect(names(feed('\r\r', 5, '\r'))).toEqual(['enter', 'enter', 'enter']);
	expect(names(feed('y\r', 20, '\r', 20, '\r'))).toEqual(['y', 'enter', 'enter', 'enter']);
	expect(names(feed('a\r\nb', 150, '\r'))).toEqual(['paste', 'enter']);
	expect(names(feed('\x1b[200~a\x1b[201~\r'))).toEqual(['paste', 'enter']);
});

test('an unbracketed paste outlasts short pauses, and holds no shortcuts', () => {
	expect(feed('a\rb', 90, '\r', 90, '\x0f\tq', settle)).toEqual([{type: 'paste', text: 'a\nb\n\tq'}]);
	expect(names(feed('x'.repeat(2000), settle))).toEqual(['paste']);
});

test('an unbracketed paste that is split within its first line triggers no key', () => {
	expect(feed('/us', 20, 'r/bin', 20, '\r', 20, 'ls', settle)).toEqual([{type: 'paste', text: '/usr/bin\nls'}]);
});

test('an unbracketed paste that trickles in sends no line', () => {
	expect(names(feed('rm', 20, 'x', 20, '\r', 20, 'y', settle))).toEqual(['r', 'm', 'x', 'paste']);
});

test('keys that arrive together wait briefly, and a held-down key does not keep them waiting', () => {
	expect(names(feed('/q', 40))).toEqual(['/', 'q']);
	expect(names(feed('j', 5, 'j'))).toEqual(['j', 'j']);
	expect(names(feed('jj', 20, 'j', 20, 'j'))).toEqual(['j', 'j', 'j', 'j']);
});

test('a paste that never ends gives the keyboard back', () => {
	expect(feed('\x1b[200~half', settle, '\r')).toEqual([
		{type: 'paste', text: 'half'},
		{type: 'key', name: 'enter'},
	]);
});

test('keys and bracketed pastes decode alike however they are split', () => {
	const pasted = fc.constantFrom<[string, string]>(['\x1b[200~日\r\n\x1b[A\x1b[20\r\x1b[201~', 'paste']);
	check(
		fc.property(fc.array(fc.oneof(fc.constantFrom(...keys), pasted), {minLength: 1}), cuts, (items, at) => {
			const inputs = feed(...split(items.map(([bytes]) => bytes).join(''), at), settle);
			expect(names(inputs)).toEqual(items.map(([, name]) => name));
			for (const input of inputs) if (input.type === 'paste') expect(input.text).toBe('日\n\x1b[A\x1b[20\n');
		}),
	);
});

test('an unbracketed paste arrives whole and without an Enter, however it is split', () => {
	const early = fc.array(fc.nat(20), {maxLength: 8});
	check(
		fc.property(fc.constantFrom('\r\n', '\r'), early, cuts, (ending, first, rest) => {
			const lines = Array.from({length: 200}, (_, index) => `línea ${index}${ending}`).join('');
			const inputs = feed(...split(lines, [...first, ...rest]), settle);
			const text = inputs.map(input => ('text' in input ? input.text : '<key>')).join('');
			expect(text).toBe(lines.replaceAll(ending, '\n'));
		}),
	);
});

test('recovers from any bytes', () => {
	const byte = fc.oneof(fc.nat(255), fc.constantFrom(...Buffer.from('\x1b\x1b[]O;<20~uM\r')));
	check(
		fc.property(fc.array(byte, {size: 'medium'}), bytes => {
			expect(names(feed(Buffer.from(bytes), ' ', settle, '\x03')).at(-1)).toBe('ctrl+c');
		}),
	);
});
