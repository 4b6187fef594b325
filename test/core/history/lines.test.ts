import fc from 'fast-check';
import {expect, test} from 'vitest';
import {type CallRecord, outcomes, queryOutcomes} from '../../../source/core/calls/events.js';
import {decodeLine, encodeLine} from '../../../source/core/history/lines.js';
import {inert} from '../../../source/core/text/inert.js';
import {check} from '../../support/property.js';

const text = fc.string({unit: fc.oneof(fc.constantFrom('\x1b', '\n', '"', '\u202e'), fc.string({unit: 'binary'}))});
const file = fc.record({name: text, size: fc.nat()});
const trust = fc.constantFrom('verified', 'claimed', 'unsigned');
const from = fc.record({trust, id: text, name: text, address: text}, {requiredKeys: ['trust']});
const shapes = {
	prompt: {text, files: fc.array(file)},
	request: {text, files: fc.array(file), from},
	sender: {from},
	text: {text},
	status: {text},
	file: {file},
	query: {query: fc.nat(), text},
	answer: {query: fc.nat(), outcome: fc.constantFrom(...queryOutcomes), text},
	gap: {text},
	end: {outcome: fc.constantFrom(...outcomes), text},
};
const records = fc.oneof(
	...Object.entries(shapes).map(([type, shape]) =>
		fc.record({turn: text, at: fc.nat(), type: fc.constant(type), ...shape}),
	),
) as fc.Arbitrary<CallRecord>;

test('a record comes back the same, with every string inert', () => {
	check(
		fc.property(records, record => {
			const expected = JSON.parse(JSON.stringify(record), (_, value) =>
				typeof value === 'string' ? inert(value) : value,
			);
			expect(encodeLine(record).split('\n')).toHaveLength(2);
			expect(decodeLine(encodeLine(record))).toEqual(expected);
		}),
	);
});

test('a torn line is known as damaged', () => {
	check(
		fc.property(records, fc.nat(), (record, cut) => {
			const line = encodeLine(record).trimEnd();
			expect(decodeLine(line.slice(0, 1 + (cut % (line.length - 1))))).toBe('damaged');
		}),
	);
});

test('a line with a field missing or of another type is skipped', () => {
	check(
		fc.property(records, fc.nat(), fc.option(fc.jsonValue(), {nil: undefined}), (record, index, value) => {
			const stored = JSON.parse(encodeLine(record));
			const name = Object.keys(stored)[index % Object.keys(stored).length] ?? '';
			const decoded = decodeLine(JSON.stringify({...stored, [name]: value}));
			if (value === null || typeof value !== typeof stored[name]) expect(decoded).toBeTypeOf('string');
		}),
		1000,
	);
});

test.each([{type: 'constructor'}, {at: 1e300}, {outcome: 'blessed'}])('skips a line with %o', change => {
	const line = {v: 1, turn: 'a', at: 1, type: 'end', outcome: 'complete', text: ''};
	expect(decodeLine(JSON.stringify(line))).toBeTypeOf('object');
	expect(decodeLine(JSON.stringify({...line, ...change}))).toBeTypeOf('string');
});
