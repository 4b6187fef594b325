import type {HistoryReader} from '../../core/history/reader.js';
import {type Block, liveBlock} from '../../tui/text/block.js';
import {style} from '../../tui/text/style.js';
import {wrap} from '../../tui/text/wrap.js';
import type {Display, Part} from './part.js';
import {Turn} from './turn.js';
import {addTurnBlocks} from './turn-blocks.js';

/** Characters that one transcript keeps in memory. */
export const maxTranscriptSize = 4_000_000;

const limitNote = liveBlock(width => [...wrap(style.yellow('Older turns are past the memory limit.'), width), '']);

/** The turns of one conversation, oldest first. Older ones come from history only when asked for. */
export class Transcript {
	turns: Turn[] = [];
	/** Whether there were older turns than can be shown. */
	isCutShort = false;

	constructor(
		readonly agent: string,
		private readonly display: Display,
		private reader?: HistoryReader,
	) {}

	get size(): number {
		return this.turns.reduce((sum, turn) => sum + turn.size, 0);
	}

	get isEmpty(): boolean {
		return this.turns.length === 0 && !this.reader?.hasMore;
	}

	blocks(): Block[] {
		const blocks = this.isCutShort ? [limitNote] : [];
		for (const turn of this.turns) addTurnBlocks(blocks, turn, this.agent);
		return blocks;
	}

	ownerOf(block: Block | undefined): {turn: Turn; part?: Part} | undefined {
		const turn = block && this.turns.findLast(each => addTurnBlocks([], each, this.agent).includes(block));
		return turn && {turn, part: turn.parts.find(part => part.blocks.includes(block))};
	}

	/** Reads one more page. False when there is none. */
	loadOlder(): boolean {
		if (!this.reader?.hasMore) return false;
		const older = this.reader.older().flatMap(records => Turn.restore(records, this.display) ?? []);
		this.turns = [...older, ...this.turns];
		this.trim(maxTranscriptSize);
		return true;
	}

	/** Drops the oldest turns, and then the oldest output of the rest. Turns that are still open stay. */
	trim(maxSize: number): void {
		let excess = this.size - maxSize;
		if (excess <= 0) return;
		const last = this.turns.at(-1);
		const kept = this.turns.filter(turn => {
			if (excess <= 0) return true;
			const {size} = turn;
			const stays = turn === last || !turn.ending;
			if (stays) turn.trim(size - excess);
			excess -= stays ? size - turn.size : size;
			return stays;
		});
		if (kept.length === this.turns.length && !this.reader?.hasMore) return;
		this.turns = kept;
		this.isCutShort = true;
		// Its next page would no longer join up with what is left.
		this.reader = undefined;
	}

	clear(): void {
		this.turns = [];
		this.isCutShort = false;
		this.reader = undefined;
	}
}
