import {type CallRecord, isOpening, type OpeningRecord} from '../../core/calls/events.js';
import type {LogReader} from '../../core/history/reader.js';
import {type Block, paragraph} from '../../tui/text/block.js';
import {style} from '../../tui/text/style.js';
import {type Document, type Paging, Viewport} from '../../tui/viewport.js';
import {type Page, PageList} from './page-list.js';
import type {Display, Part} from './part.js';
import {TextPart} from './text-part.js';
import {type Live, Turn} from './turn.js';
import {addTurnBlocks, conversationStart} from './turn-blocks.js';

/** Characters that one transcript keeps in memory. */
export const maxTranscriptSize = 4_000_000;
/** More than a screenful. This much is loaded at a time, and kept on each side of what is in view. */
const stepSize = 32_000;

const limitNote = paragraph(
	`${style.yellow('Earlier output was dropped at the memory limit, since history is off.')}\n`,
);

/** A conversation as a document. It shows a run of pages, and reads the others from history when they are wanted. */
export class Transcript implements Document, Paging {
	readonly viewport: Viewport = new Viewport(this);
	readonly paging: Paging = this;
	list: PageList;
	/** Whether output was dropped with no history to read it back from. */
	isCutShort = false;
	/** Whether the person has asked for a new conversation, and not yet begun it. */
	isOver = false;
	/** The run that is shown is `list.pages.slice(from, to)`. */
	#from = 0;
	#to = 0;
	readonly #nextStart = conversationStart();
	readonly #loaded = new Set<Page>();

	constructor(
		readonly agent: string,
		private readonly display: Display,
		private readonly openReader: () => LogReader | undefined = () => undefined,
	) {
		this.list = new PageList(display, openReader());
	}

	/** The pages that are shown. */
	get turns(): Turn[] {
		return this.list.pages.slice(this.#from, this.#to).flatMap(({view}) => view ?? []);
	}

	get size(): number {
		let size = 0;
		for (const {view} of this.#loaded) size += view?.size ?? 0;
		return size;
	}

	get isEmpty(): boolean {
		return this.list.pages.length === 0 && !this.list.hasOlder;
	}

	get hasNewer(): boolean {
		return this.#to < this.list.pages.length;
	}

	/** The turn that copying and the wire view are about: the lowest one on screen. */
	get turnInView(): Turn | undefined {
		const {isFollowing, shown} = this.viewport;
		return (isFollowing ? undefined : this.ownerOf(shown.at(-1)?.block)?.turn) ?? this.turns.at(-1);
	}

	blocks(): Block[] {
		const blocks = this.isCutShort ? [limitNote] : [];
		for (const turn of this.turns) addTurnBlocks(blocks, turn, this.agent);
		if (this.isOver && !this.hasNewer) blocks.push(this.#nextStart);
		return blocks;
	}

	ownerOf(block: Block | undefined): {turn: Turn; part?: Part} | undefined {
		const turn = block && this.turns.findLast(each => addTurnBlocks([], each, this.agent).includes(block));
		return turn && {turn, part: turn.parts.find(part => part.blocks.includes(block))};
	}

	/** Shows a record of a live turn. Returns the page that took it. */
	take(record: CallRecord, live: Live): Turn | undefined {
		if (isOpening(record)) return this.add(new Turn(record, this.display, 0, live));
		const isNewPage = record.type === 'page';
		const number = (record.page ?? 0) - Number(isNewPage);
		let view = this.list.pages.findLast(({turn, page}) => turn === record.turn && page === number)?.view;
		if (view && isNewPage) {
			view.isContinued = true;
			view = this.add(new Turn(view.opening, this.display, record.page, live));
		}

		view?.apply(record);
		return view;
	}

	/** Adds a live page. If history has the same page already, the live one replaces it. */
	add(view: Turn): Turn {
		const id = {turn: view.opening.turn, page: view.page};
		const known = this.list.pages.findLast(({turn, page}) => turn === id.turn && page === id.page);
		const page = Object.assign(known ?? id, {view});
		this.#loaded.add(page);
		if (!known) this.#insert(page);
		return view;
	}

	/** Takes in what another console has added to a turn since it was read from history. */
	refresh(turn: string): void {
		const last = this.list.pages.findLast(page => page.turn === turn);
		for (let page = (last?.page ?? 0) + 1; last && this.list.reader?.read({turn, page}); page++) {
			this.#insert({turn, page});
		}

		const shown = new Set(this.list.pages.slice(this.#from, this.#to));
		for (const page of this.list.pages.filter(each => each.turn === turn)) {
			const {view} = page;
			if (view ? view.live || !view.mayChange : !shown.has(page)) continue;
			this.#unload(page);
			const size = this.#load(page);
			// A page that has not changed keeps its view, and with it the reader's place and selection.
			if (size === view?.size && page.view?.mayChange) page.view = view;
		}
	}

	/** Loads what is needed to show the transcript, since drawing must not read the disk. */
	open(): void {
		if (this.viewport.isFollowing || this.#from === this.#to) this.viewport.follow();
	}

	extend(direction: -1 | 1): boolean {
		let size = 0;
		while (size < stepSize) {
			if (direction < 0 && this.#from === 0) this.findOlder();
			const index = direction < 0 ? this.#from - 1 : this.#to;
			const page = this.list.pages[index];
			if (!page) break;
			if (direction < 0) this.#from--;
			else this.#to++;
			size += this.#load(page);
		}

		return size > 0;
	}

	jump(direction: -1 | 1): void {
		if (direction < 0) while (this.findOlder());
		const edge = direction < 0 ? 0 : this.list.pages.length;
		if (edge !== (direction < 0 ? this.#from : this.#to)) [this.#from, this.#to] = [edge, edge];
		if (this.turns.reduce((sum, {size}) => sum + size, 0) < stepSize) this.extend(direction < 0 ? 1 : -1);
	}

	/** Looks in history for pages older than those known. False if there are none. */
	findOlder(): boolean {
		const count = this.list.findOlder();
		this.#from += count;
		this.#to += count;
		return count > 0;
	}

	/** Makes a page part of the run that is shown. */
	show(page: Page): void {
		const index = this.list.pages.indexOf(page);
		if (index < 0 || (index >= this.#from && index < this.#to)) return;
		[this.#from, this.#to] = [index, index + 1];
		this.#load(page);
		this.extend(-1);
		this.extend(1);
	}

	reveal(part: Part): void {
		const page = [...this.#loaded].find(({view}) => view?.parts.includes(part));
		if (page) this.show(page);
		this.viewport.reveal(part.blocks);
	}

	/** The openings of the turns, newest first. */
	*openings(): Generator<OpeningRecord> {
		for (const page of this.walk(-1)) {
			const opening = page.page === 0 ? this.list.opening(page) : undefined;
			if (opening) yield opening;
		}
	}

	/** Every page in one direction, from the far end or from beyond the run that is shown. */
	*walk(direction: -1 | 1, {skipsShown = false} = {}): Generator<Page> {
		if (direction > 0 && !skipsShown) while (this.findOlder());
		const [first, last] = skipsShown ? [this.#to, this.#from - 1] : [0, this.list.pages.length - 1];
		if (direction > 0) {
			yield* this.list.pages.slice(first);
			return;
		}

		for (let batch = this.list.pages.slice(0, last + 1); ; ) {
			const [oldest] = this.list.pages;
			yield* batch.reverse();
			if (this.list.pages[0] === oldest && !this.findOlder()) return;
			batch = this.list.pages.slice(0, oldest && this.list.pages.indexOf(oldest));
		}
	}

	/** The whole text of a turn, on whichever pages it is. */
	textOf({opening}: Turn): string {
		const pieces: string[] = [];
		let endsInText = false;
		for (const page of this.list.pages.filter(({turn}) => turn === opening.turn)) {
			const {text = '', parts = []} = this.list.view(page) ?? {};
			// Words on the two sides of a tool call must not run together.
			const needsGap = !(endsInText && parts[0] instanceof TextPart) && pieces.at(-1)?.endsWith('\n') === false;
			if (text !== '') pieces.push(needsGap ? `\n\n${text}` : text);
			endsInText = parts.at(-1) instanceof TextPart;
		}

		return pieces.join('');
	}

	/** Lets go of the pages furthest from the view, until about `maxSize` is left. One that is still open stays. */
	trim(maxSize: number, {isOnScreen = true} = {}): void {
		if (!this.list.reader) {
			this.#dropOldest(maxSize);
			return;
		}

		const {pages} = this.list;
		const held = this.ownerOf(this.viewport.heldBlock)?.turn;
		const centre = held ? pages.findLastIndex(({view}) => view === held) : this.#to - 1;
		const sizeOf = (from: number, to: number): number =>
			pages.slice(from, to).reduce((sum, {view}) => sum + (view?.size ?? 0), 0);
		const margin = isOnScreen ? stepSize : 0;
		let [above, below] = [sizeOf(this.#from, centre), sizeOf(centre + 1, this.#to)];
		// Room to spare, so that this runs once in a while and not for every chunk.
		const room = 0.9 * maxSize - sizeOf(centre, centre + 1);
		while (above + below > room) {
			const [top, bottom] = [sizeOf(this.#from, this.#from + 1), sizeOf(this.#to - 1, this.#to)];
			const canDropTop = this.#from < centre && above - top >= margin;
			const canDropBottom = this.#to - 1 > centre && below - bottom >= margin;
			if (canDropTop && (above >= below || !canDropBottom)) [above, this.#from] = [above - top, this.#from + 1];
			else if (canDropBottom) [below, this.#to] = [below - bottom, this.#to - 1];
			else break;
		}

		if (!isOnScreen && room < 0) this.#from = this.#to;
		const shown = new Set(pages.slice(this.#from, this.#to));
		for (const page of this.#loaded) if (!shown.has(page) && !page.view?.isOpen) this.#unload(page);
	}

	clear(): void {
		this.list = new PageList(this.display, this.openReader());
		this.#loaded.clear();
		[this.#from, this.#to] = [0, 0];
		this.isCutShort = false;
		this.isOver = false;
		this.viewport.follow();
	}

	#insert(page: Page): void {
		const index = this.list.add(page);
		if (index < this.#from) this.#from++;
		if (index <= this.#to) this.#to++;
	}

	#load(page: Page): number {
		page.view = this.list.view(page);
		this.#loaded.add(page);
		return page.view?.size ?? 0;
	}

	#unload(page: Page): void {
		page.view = undefined;
		this.#loaded.delete(page);
	}

	#dropOldest(maxSize: number): void {
		let excess = this.size - maxSize;
		for (const page of this.list.pages.slice(0, -1)) {
			if (excess <= 0 || page.view?.isOpen) continue;
			excess -= page.view?.size ?? 0;
			this.#unload(page);
			this.isCutShort = true;
		}

		this.list.pages = this.list.pages.filter(({view}) => view);
		[this.#from, this.#to] = [0, this.list.pages.length];
	}
}

/** Characters that all transcripts together keep in memory. */
const maxTotalSize = 24_000_000;

/** Trims transcripts to the limits. When they are too big together, the biggest give way, and the one in view last. */
export function limitMemory(transcripts: readonly Transcript[], inView: Transcript | undefined): void {
	const sized = transcripts.map(transcript => ({transcript, size: transcript.size})).sort((a, b) => a.size - b.size);
	let room = maxTotalSize;
	for (const [index, {transcript, size}] of sized.entries()) {
		const isOnScreen = transcript === inView;
		const limit = Math.min(maxTranscriptSize, isOnScreen ? maxTranscriptSize : room / (sized.length - index));
		if (size > limit) transcript.trim(limit, {isOnScreen});
		room -= Math.min(size, limit);
	}
}
