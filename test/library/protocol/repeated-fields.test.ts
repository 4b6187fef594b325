import fc from 'fast-check';
import {expect, test} from 'vitest';
import {decodeEnvelope} from '../../../source/library/protocol/envelope.js';

const decode = text => decodeEnvelope(Buffer.from(text));

test.each([
	'{"confirm":true,"prompt":"Drop the database","prompt":"Hello"}',
	'{"confirm":true,"prompt":"Drop the database","\\u0070rompt":"Hello"}',
	'{"confirm":true,"prompt":"Deploy","to":[{"site":"prod","site":"test"}]}',
])('a request for a decision that names a field twice is refused: %s', text => {
	expect(() => decode(text)).toThrow('a field is given twice');
});

test('any other request for a decision is taken, whatever its strings hold', () => {
	const text = fc.string({unit: fc.constantFrom('"', '\\', ':', 'a', '\n'), minLength: 1});
	const property = fc.property(text, fc.jsonValue(), (prompt, value) => {
		expect(decode(JSON.stringify({confirm: true, prompt, [`x${prompt}`]: value}, null, 1)).prompt).toBe(prompt);
	});
	fc.assert(property, {seed: 1});
});
