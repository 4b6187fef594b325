import {type Block, liveBlock, textBlocks} from '../../tui/text/block.js';
import {style} from '../../tui/text/style.js';
import {wrap} from '../../tui/text/wrap.js';
import {askerCaption, closingCaption, replierCaption} from './captions.js';
import {fileNote} from './note-part.js';
import type {Turn} from './turn.js';

type Frame = {asking: Block[]; replier: Block; closing: Block};

// Kept for as long as the turn, since a scroll position may rest on any of these.
const frames = new WeakMap<Turn, Frame>();

function frameOf(turn: Turn, agent: string): Frame {
	const frame = frames.get(turn) ?? {
		asking:
			turn.page > 0
				? []
				: [
						liveBlock(width => wrap(askerCaption(turn), width)),
						// A request is a question too, so it is verbatim, and barred off from the console's own words.
						...textBlocks(turn.opening.text, {prefix: turn.from ? `${style.yellow('┃')} ` : ''}),
						...turn.opening.files.flatMap((file, index) => [
							...fileNote(file).blocks,
							...(turn.live?.fileTexts?.[index] ?? []),
						]),
					],
		replier: liveBlock(width => ['', ...wrap(replierCaption(turn, agent), width)]),
		closing: liveBlock(width => [...wrap(closingCaption(turn), width), '']),
	};
	frames.set(turn, frame);
	return frame;
}

/** Adds the blocks of a turn to a list, in reading order. */
export function addTurnBlocks(blocks: Block[], turn: Turn, agent: string): Block[] {
	const {asking, replier, closing} = frameOf(turn, agent);
	for (const block of asking) blocks.push(block);
	if (turn.page === 0 && (!turn.from || turn.parts.length > 0)) blocks.push(replier);
	for (const part of turn.parts) for (const block of part.blocks) blocks.push(block);
	if (!turn.isContinued) blocks.push(closing);
	return blocks;
}
