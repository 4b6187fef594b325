import type {WireEntry, WireLog} from '../../core/calls/wire-log.js';
import {safe, safeLine} from '../../core/text/safe.js';
import {maskSeedStarts} from '../../core/text/secrets.js';
import {type Block, textBlocks} from '../../tui/text/block.js';
import {style} from '../../tui/text/style.js';

const rendered = new WeakMap<WireEntry, Block[]>();

function entryBlocks(entry: WireEntry): Block[] {
	const {isOurs, ms, subject, headers, payload, bytes, isCut} = entry;
	const note = bytes === 0 && headers === '' ? ', the terminator' : isCut ? ', cut short here' : '';
	const blocks = rendered.get(entry) ?? [
		...textBlocks(`${isOurs ? '→' : '←'} +${ms.toFixed(1)} ms  ${safeLine(subject)}  (${bytes} bytes${note})`, {
			paint: isOurs ? style.blue : style.cyan,
		}),
		...textBlocks(safe(headers), {prefix: '  ', paint: style.yellow}),
		...textBlocks(safe(maskSeedStarts(payload)), {prefix: '  '}),
	];
	rendered.set(entry, blocks);
	return blocks;
}

export const wireOf = ({first, skipped, latest}: WireLog): Block[] => [
	...first.flatMap(entryBlocks),
	...textBlocks(skipped > 0 ? `… ${skipped} messages not kept …` : '', {paint: style.dim}),
	...latest.flatMap(entryBlocks),
];
