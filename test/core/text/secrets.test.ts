import {createAccount, createCluster, createCurve, createOperator, createServer, createUser} from '@nats-io/nkeys';
import fc from 'fast-check';
import {expect, test} from 'vitest';
import {SafeStream, safe} from '../../../source/core/text/safe.js';
import {coverSeeds, seedMask} from '../../../source/core/text/secrets.js';
import {newUserSeed} from '../../../source/library/identity/keys.js';
import {check} from '../../support/property.js';

const protein = 'SUAKLVEGGGSLRLSCAASGFTFSSYAMSWVRQAPGKGLEWVSAISGSGGSTYYADSV';

test.each([createUser, createAccount, createOperator, createServer, createCluster, createCurve])(
	'a seed from %o is hidden, even among capitals',
	create => {
		const seed = new TextDecoder().decode(create().getSeed());
		expect(safe(`USA${seed}SUA${seed}`)).toBe(`USA${seedMask}SUA${seedMask}`);
	},
);

test('capitals that fail the checksum stay as they are', () => {
	const stream = new SafeStream();
	const streamed = [...protein.repeat(3)].map(letter => stream.push(letter)).join('') + stream.end();
	expect([safe(protein), coverSeeds(protein), streamed]).toEqual([protein, protein, protein.repeat(3)]);
});

test('a seed is covered while it is being typed', () => {
	const seed = newUserSeed();
	for (let length = 20; length <= seed.length; length++)
		expect(coverSeeds(seed.slice(0, length))).toBe('•'.repeat(length));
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
