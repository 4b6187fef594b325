import fc from 'fast-check';
import {expect, test} from 'vitest';
import {liveBlock, textBlocks} from '../../source/tui/text/block.js';
import {Viewport} from '../../source/tui/viewport.js';
import {check} from '../support/property.js';

const numbered = (from, count) => Array.from({length: count}, (_, index) => `line ${from + index}`);
const blockOf = rows => liveBlock(() => rows);

test('scrolling over blocks is the same as scrolling over their rows', () => {
	const steps = fc.array(fc.integer({min: -12, max: 12}));
	check(
		fc.property(fc.array(fc.nat(6)), fc.integer({min: 1, max: 8}), steps, (sizes, height, moves) => {
			const groups = sizes.map((size, index) => numbered(index * 10, size));
			const [rows, blocks] = [groups.flat(), groups.map(blockOf)];
			const viewport = new Viewport({blocks: () => blocks});
			const last = Math.max(0, rows.length - height);
			let top = last;
			expect(viewport.window(20, height)).toEqual(rows.slice(top));
			for (const move of moves) {
				viewport.scroll(move);
				top = Math.max(0, Math.min(last, top + move));
				expect(viewport.window(20, height)).toEqual(rows.slice(top, top + height));
				expect(viewport.hasMoreBelow).toBe(top < last);
			}
		}),
	);
});

test('holds still while blocks come and go at both ends', () => {
	let blocks = [0, 10, 20].map(from => blockOf(numbered(from, 10)));
	const viewport = new Viewport({blocks: () => blocks});
	viewport.window(20, 5);
	viewport.scroll(-12);
	const held = viewport.window(20, 5);
	blocks = [...blocks.slice(1), blockOf(numbered(30, 10))];
	expect(viewport.window(20, 5)).toEqual(held);
	viewport.follow();
	expect(viewport.window(20, 5).at(-1)).toBe('line 39');
});

test('renders only the blocks near the window', () => {
	const rendered = new Set();
	const blocks = Array.from({length: 5000}, (_, index) => liveBlock(() => rendered.add(index) && ['row']));
	new Viewport({blocks: () => blocks}).window(20, 10);
	expect(rendered.size).toBe(10);
});

test('a search finds a match that wraps, once', () => {
	const blocks = [...textBlocks('an old needle'), ...textBlocks('new\n'.repeat(20))];
	const viewport = new Viewport({blocks: () => blocks});
	viewport.window(8, 5);
	expect(viewport.find('OLD NEEDLE', -1, 'window')).toBe(true);
	expect(viewport.window(8, 5)[0]).toBe('an old ');
	expect(viewport.find('old needle', -1, 'match')).toBe(false);
});
