// What is shown is what was sent. No expectation here comes from a parser: each text is built together with its look.
import fc from 'fast-check';
import {afterEach, beforeEach, expect, test, vi} from 'vitest';
import {check} from '../../support/property.js';
import {chunkSizes, chunksOf, rowsOf, streamOf, textOf} from '../support.js';

beforeEach(() => void vi.stubEnv('NO_COLOR', ''));
afterEach(() => void vi.unstubAllEnvs());

/** The characters on screen, less white space, with the rows drawn after every chunk. */
function shown(text, sizes, width, look = {}) {
	const {blocks} = streamOf(chunksOf(text, sizes), stream => rowsOf(stream.blocks, width), look);
	const styled = rowsOf(blocks, width).join('\n');
	return {styled, text: squeezed(styled.replace(/\x1b\[\d+m|\x1b\]8;.*?\x1b\\/g, ''))};
}

const squeezed = text => text.replace(/\s/g, '');
const widths = fc.integer({min: 20, max: 120});

const word = fc.constantFrom(...'retry Zürich значение λόγος 設定 です 한국어 שלום نص ภาษา हिन्दी 🚀'.split(' '));
const name = fc.constantFrom('a', 'app', 'x1', 'my_file', '__init__', '_id', 'type_', 'α');
const number = fc.nat(120).map(String);
const operand = fc.oneof(number, fc.constantFrom('w', 'h', 'π', 'x_1', '(a+b)', 'f(x)', 'v[0]'));
const joinedBy = (part, signs) =>
	fc
		.tuple(fc.array(part, {minLength: 2, maxLength: 4}), fc.constantFrom(...signs))
		.map(([parts, sign]) => parts.join(sign));
const filled = (...templates) =>
	fc
		.tuple(fc.constantFrom(...templates), name, number)
		.map(([text, a, n]) => text.replaceAll('§', a).replaceAll('¤', n));

/** What people copy, and so must be shown exactly. */
const literal = fc.oneof(
	word,
	name,
	joinedBy(name, ['/', '\\', '.', '_', '::']),
	filled('C:\\§\\.§', '\\\\§\\§', '~/§/§.py', '..\\§\\*.log', '\\(§\\)', '^§\\.\\d+$'),
	filled('*.§', '**/*.§', 'src/**/§', '**/§/**', '*.§.*', 'build/*§*', '"*§*"', '§/*', '[0-9]*.§', 'f(**§)'),
	filled('¤~¤', '~¤', '¤~~¤', '¤-¤', '<¤', '>=¤', '#¤', '$¤'),
	filled('§@¤.3.0', '§@a.example', '<§@a.example>', 'https://a.example/§?q=*&n=¤#§', 'agents.*.§.>', 'u:***@§'),
	joinedBy(operand, ['*', '**', ' * ', ' ** ', '^', '~']),
	filled('&amp;', '&#¤;', '<§>', '</§>', 'Vec<§>', '§[¤](§)', '[§]', '[§][¤]', '![§](§.png)', 'C#'),
);

const same = text => ({source: text, look: text});
const sequence = (part, between, maxLength) =>
	fc.array(part, {minLength: 1, maxLength}).map(parts => ({
		source: parts.map(({source}) => source).join(between),
		look: parts.map(({look}) => look).join(''),
	}));
const around = (part, ...forms) =>
	fc.tuple(part, fc.constantFrom(...forms)).map(([{source, look}, [written, drawn = '§']]) => ({
		source: written.replace('§', () => source),
		look: drawn.replace('§', () => look),
	}));

const words = sequence(word.map(same), ' ', 3);
const literals = sequence(literal.map(same), ' ', 3);
const inline = fc.oneof(
	{weight: 4, arbitrary: around(literal.map(same), ['§'], ['§,', '§,'], ['§.', '§.'])},
	around(words, ['*§*'], ['**§**'], ['***§***'], ['~~§~~'], ['(**§**)', '(§)'], ['**§：**設定', '§：設定']),
	around(words, ['[§](https://a.example/__b__)', '§(https://a.example/__b__)']),
	around(literals, ['`§`'], ['**see § now**', 'see§now']),
);
const line = sequence(inline, ' ', 6).map(({source, look}) => ({source: `so ${source}`, look: `so${look}`}));
const numberedList = fc
	.uniqueArray(number, {minLength: 1, maxLength: 4})
	.map(numbers => same(`list\n${numbers.map(each => `${each}. item`).join('\n')}`));
const block = fc.oneof(
	sequence(line, '\n', 3),
	around(line, ['# §'], ['### § #', '§#'], ['- §', '•§'], ['> §'], ['+ §', '+§'], ['§\n---', '§---']),
	around(sequence(literals, '\n', 3), ['```\n§\n```'], ['~~~sh\n§\n~~~', 'sh§']),
	numberedList,
);

test('prose is shown as written, less the markers that were put in as markers', () => {
	check(
		fc.property(sequence(block, '\n\n', 12), chunkSizes, widths, ({source, look}, sizes, width) => {
			// A quote has a bar on each of its rows.
			expect(shown(source, sizes, width).text.replaceAll('│', '')).toBe(squeezed(look));
		}),
		200,
	);
});

test('every cell of a table is whole', () => {
	const cell = fc.oneof(line, around(literals, ['`§ | wc`', '§|wc'], ['a \\| `§`', 'a|§']));
	check(
		fc.property(fc.array(fc.tuple(cell, cell), {minLength: 2, maxLength: 5}), chunkSizes, (cells, sizes) => {
			const rows = cells.map(([left, right]) => `| ${left.source} | ${right.source} |`);
			const {text} = shown(rows.toSpliced(1, 0, '|---|--:|').join('\n'), sizes, 2000);
			expect(text.replace(/─+┼─+/, '')).toBe(
				squeezed(cells.map(([left, right]) => `${left.look}│${right.look}`).join('')),
			);
		}),
		100,
	);
});

const soup = textOf([...'ab設é  \n*_~`#>+-.\\/[]()<&;!:"=', '**', '~~', '\n\n', '```', '&lt;', '](a.b)', '    '], 60);

test('any text at all gains no character, and loses only markers', () => {
	const lessMarkers = text => text.replace(/[*~`#>[\]_•◦│─-]/g, '');
	const isWithin = (part, whole) => [...whole].reduce((at, each) => at + Number(part[at] === each), 0) === part.length;
	check(
		fc.property(soup, chunkSizes, widths, (source, sizes, width) => {
			const {text, styled} = shown(source, sizes, width);
			expect(lessMarkers(text)).toBe(lessMarkers(squeezed(source)));
			expect(isWithin(text.replace(/[•◦│─]/g, ''), source)).toBe(true);
			// With no style, bullet or code block to show for it, no marker took effect.
			if (!/[\x1b•◦]/.test(styled) && !/```|~~~/.test(source)) expect(text).toBe(squeezed(source));
		}),
		2000,
	);
});

test('the source view loses nothing', () => {
	check(
		fc.property(soup, chunkSizes, widths, (source, sizes, width) => {
			expect(shown(source, sizes, width, {showsSource: true}).text).toBe(squeezed(source));
		}),
	);
});
