import {type Block, liveBlock, textBlocks} from '../../tui/text/block.js';
import {style} from '../../tui/text/style.js';
import {wrap} from '../../tui/text/wrap.js';
import {askerCaption, closingCaption, replierCaption} from './captions.js';
import {fileNote} from './note-part.js';
import {TextPart} from './text-part.js';
import type {Turn} from './turn.js';

type Frame = {asking: Block[]; replier: Block; closing: Block};

// Kept for as long as the turn, since a scroll position may rest on any of these.
const frames = new WeakMap<Turn, Frame>();

/** A request is verbatim, and barred off from the console's own words. History has only its text and its files' names. */
const askedBlocks = ({live, opening, from}: Turn): readonly Block[] =>
	live?.review?.blocks ?? [
		...textBlocks(opening.text, {prefix: from ? `${style.yellow('┃')} ` : ''}),
		...opening.files.flatMap(file => fileNote(file).blocks),
	];

/** The divider at the start of a new conversation. The agent remembers nothing above it. */
export const conversationStart = (): Block =>
	liveBlock(width => [style.dim('── new conversation '.padEnd(width, '─').slice(0, width)), '']);

function askingBlocks(turn: Turn): Block[] {
	const {opening} = turn;
	const start = opening.type === 'prompt' && opening.startsAnew ? [conversationStart()] : [];
	return [...start, liveBlock(width => wrap(askerCaption(turn), width)), ...askedBlocks(turn)];
}

function frameOf(turn: Turn, agent: string): Frame {
	const frame = frames.get(turn) ?? {
		asking: turn.page > 0 ? [] : askingBlocks(turn),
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
	// At a desk, what comes before the person's own reply is the doing of several people.
	const first = turn.from?.desk ? turn.parts.find(part => part instanceof TextPart) : turn.parts[0];
	if (turn.page === 0 && !turn.from && !first) blocks.push(replier);
	for (const part of turn.parts) {
		if (turn.page === 0 && part === first) blocks.push(replier);
		for (const block of part.blocks) blocks.push(block);
	}

	if (!turn.isContinued) blocks.push(closing);
	return blocks;
}
