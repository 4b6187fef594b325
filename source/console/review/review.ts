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
	/** With one, there are places to go to even when the window can scroll no further. */
	protected readonly hasCursor: boolean = false;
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

	/** The line that a row of the window shows, unless the row is a caption or no part of this review. */
	lineAt(shown: Viewport['shown'][number] | undefined): number | undefined {
		return shown && this.#own.has(shown.block) ? (shown.block as LineBlock).lineAt(shown.row) : undefined;
	}

	/** The first and the last line in the window, if any of it is there. */
	linesInView({shown}: Viewport): {first: number; last: number} | undefined {
		const lines = shown.flatMap(each => this.lineAt(each) ?? []);
		return lines.length > 0 ? {first: lines[0] as number, last: lines.at(-1) as number} : undefined;
	}

	/** The line that the person is at: that at the top of the window. */
	currentLine(viewport: Viewport): number | undefined {
		return this.linesInView(viewport)?.first;
	}

	fileInView(viewport: Viewport): FileStop | undefined {
		const current = this.currentLine(viewport) ?? -1;
		return this.document.files.findLast(({line}) => line <= current);
	}

	/** Brings a line to the top of the window, under its caption if it starts a file. */
	goTo(viewport: Viewport, line: number): void {
		const file = this.document.files.find(each => each.line === line);
		const block = this.#lineBlocks.find(({firstLine, lineCount}) => line < firstLine + lineCount) as LineBlock;
		if (file) viewport.show(file.block);
		else viewport.show(block, block.rowOf(line, viewport.width));
	}

	/** Goes to the next file or hunk, or the previous for -1. False if there is none. */
	step(viewport: Viewport, unit: 'file' | 'hunk', direction: -1 | 1): boolean {
		const {files, hunks, lineCount} = this.document;
		const current = this.currentLine(viewport) ?? lineCount;
		const lines = unit === 'file' ? files.map(({line}) => line) : hunks;
		const line = direction > 0 ? lines.find(each => each > current) : lines.findLast(each => each < current);
		if (line === undefined || (direction > 0 && !viewport.hasMoreBelow && !this.hasCursor)) return false;
		this.goTo(viewport, line);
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
