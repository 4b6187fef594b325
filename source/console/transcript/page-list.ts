import type {CallRecord, OpeningRecord} from '../../core/calls/events.js';
import {StoredPart} from '../../core/calls/stored-part.js';
import type {LogReader, PageId} from '../../core/history/reader.js';
import {decodeActivity} from '../../library/protocol/activity.js';
import {sourcePattern} from '../../tui/text/matching.js';
import type {Display} from './part.js';
import {toolInput, toolOutput} from './tool-text.js';
import {Turn} from './turn.js';

/** One page of a turn. `view` is there only while the page is in memory. */
export type Page = PageId & {view?: Turn};

/** All the words that a record could show. */
function wordsOf(record: CallRecord): string {
	const activity = record.type === 'status' ? decodeActivity(record.text) : undefined;
	if (activity?.type === 'tool_result') return Object.values(toolOutput(activity.output)).join('\n');
	if (activity?.type === 'tool_use') {
		const {summary, texts} = toolInput(activity.input);
		return [`${activity.name} ${summary}`, ...texts.map(({text}) => text)].join('\n');
	}

	return `${'text' in record ? record.text : ''}\n${JSON.stringify({...record, text: ''})}`;
}

/** Every page of a conversation that is known so far, oldest first, and the way to any of them. */
export class PageList {
	pages: Page[] = [];

	constructor(
		private readonly display: Display,
		/** Reads or writes stored conversations. Missing with `--no-history`. */
		readonly reader?: LogReader,
	) {}

	get hasOlder(): boolean {
		return this.reader?.hasOlder ?? false;
	}

	/** Finds some older pages without reading them. Returns how many. */
	findOlder(): number {
		const older = this.hasOlder ? (this.reader?.older() ?? []) : [];
		this.pages.unshift(...older);
		return older.length;
	}

	/** What history holds of a turn. Its pages must have been found. */
	storedPart(turn: string): StoredPart | undefined {
		const opening = this.reader?.opening(turn);
		const part = opening && new StoredPart(opening);
		for (const page of this.pages.filter(each => each.turn === turn)) {
			for (const record of this.reader?.read(page)?.records ?? []) part?.add(record);
		}

		return part;
	}

	/** Puts a page after the others of its turn, or else last. Returns where. */
	add(page: Page): number {
		const index = page.page > 0 ? this.pages.findLastIndex(({turn}) => turn === page.turn) + 1 : 0;
		this.pages.splice(index || this.pages.length, 0, page);
		return index || this.pages.length - 1;
	}

	/** From memory, or else read from history and not kept. Nothing if history no longer has it. */
	view(page: Page): Turn | undefined {
		const stored = page.view ? undefined : this.reader?.read(page);
		if (!stored) return page.view;
		const isContinued = this.pages[this.pages.lastIndexOf(page) + 1]?.turn === page.turn;
		return new Turn(stored.opening, this.display, page.page).restore(stored.records, isContinued);
	}

	opening(page: Page): OpeningRecord | undefined {
		return page.view?.opening ?? this.reader?.opening(page.turn);
	}

	/** Rules a page out far more cheaply than building its view would. */
	mayHold(page: Page, needle: string): boolean {
		const stored = page.view ? undefined : this.reader?.read(page);
		if (!stored) return page.view !== undefined;
		const texts = stored.records.map(record => (record.type === 'text' ? record.text : ''));
		const others = [stored.opening, ...stored.records].filter(({type}) => type !== 'text').map(wordsOf);
		return sourcePattern(needle).test([texts.join(''), ...others].join('\n'));
	}
}
