import {type Section, whatWasMissed} from '../../core/inbox/contents.js';
import {LineBlock} from '../../tui/diff/blocks.js';
import type {Block} from '../../tui/text/block.js';
import type {Viewport} from '../../tui/viewport.js';
import {type FileStop, ReviewDocument} from './document.js';

/** What a person is asked to approve: where they are in it, and how much of it they have seen. */
export class Review {
	readonly document: ReviewDocument;
	/** Roughly the characters that it keeps in memory. */
	readonly size: number;
	readonly #lineBlocks: LineBlock[];
	/** The same blocks, to tell them from those of another diff in the conversation. */
	readonly #own: ReadonlySet<Block>;
	#hasWarned = false;

	/** `decided` says who has decided so far, which a narrow title has no room for. */
	constructor(
		sections: readonly Section[],
		readonly decided?: () => string,
	) {
		this.document = new ReviewDocument(sections);
		this.size = sections.reduce((sum, {text}) => sum + text.length, 0);
		this.#lineBlocks = this.document.blocks.filter(block => block instanceof LineBlock);
		this.#own = new Set(this.#lineBlocks);
	}

	get blocks(): readonly Block[] {
		return this.document.blocks;
	}

	/** The lines of which some part has never been on screen. */
	get unseenCount(): number {
		let total = 0;
		let counted = -1;
		for (const block of this.#lineBlocks) {
			const lastLine = block.firstLine + block.lineCount - 1;
			total += block.unseenCount - Number(block.isUnseen(counted));
			if (block.isUnseen(lastLine)) counted = lastLine;
		}

		return total;
	}

	fits(width: number, height: number): boolean {
		let rows = 0;
		return this.blocks.every(block => {
			rows += block.rows(width).length;
			return rows <= height;
		});
	}

	/** The first and the last line in the window, if any of it is there. */
	linesInView({shown}: Viewport): {first: number; last: number} | undefined {
		const lines = shown.flatMap(({block, row}) => (this.#own.has(block) ? (block as LineBlock).lineAt(row) : []));
		return lines.length > 0 ? {first: lines[0] as number, last: lines.at(-1) as number} : undefined;
	}

	/** The file at the top of the window. */
	fileInView(viewport: Viewport): FileStop | undefined {
		const {first = -1} = this.linesInView(viewport) ?? {};
		return this.document.files.findLast(({line}) => line <= first);
	}

	/** Brings the next file or hunk to the top of the window, or the previous for -1. False if there is none. */
	step(viewport: Viewport, unit: 'file' | 'hunk', direction: -1 | 1): boolean {
		const {files, hunks} = this.document;
		const {first = this.document.lineCount} = this.linesInView(viewport) ?? {};
		const lines = unit === 'file' ? files.map(({line}) => line) : hunks;
		const index = direction > 0 ? lines.findIndex(line => line > first) : lines.findLastIndex(line => line < first);
		const line = lines[index];
		if (line === undefined || (direction > 0 && !viewport.hasMoreBelow)) return false;
		const block = this.#lineBlocks.find(({firstLine, lineCount}) => line < firstLine + lineCount) as LineBlock;
		if (unit === 'file') viewport.show((files[index] as FileStop).block);
		else viewport.show(block, block.rowOf(line, viewport.width));
		return true;
	}

	/**
	 * Holds up the first approval of something that was not all seen: moves to what was missed, and says what that is.
	 * Later approvals go through.
	 */
	holdApproval(viewport: Viewport): string | undefined {
		const {unseenCount, document} = this;
		const unseen = this.#lineBlocks.find(block => block.unseenCount > 0);
		const target = unseen ?? document.unreadable[0];
		if (this.#hasWarned || !target) return undefined;
		this.#hasWarned = true;
		viewport.show(target, unseen?.firstUnseenRow(viewport.width));
		return whatWasMissed(unseenCount, 'line', document.unreadable.length);
	}
}
