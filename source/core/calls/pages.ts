import type {RecordBody} from './events.js';
import {FenceFollower} from './fences.js';

/** A page ends at the first line end past this many characters, or anywhere at twice as many. */
export const pageLength = 128 * 1024;
/** What a record costs beyond its text, so that a flood of tiny ones fills a page too. */
const recordOverhead = 200;
const sliceLength = 32 * 1024;

/** Divides a call's records into pages, each small enough to load by itself. */
export class Pages {
	number = 0;
	#length = 0;
	#fences = new FenceFollower();

	/** The record, cut up if need be, with a `page` record wherever the next page starts. */
	*divide(record: RecordBody): Generator<RecordBody> {
		if (record.type === 'text') {
			yield* this.#divideText(record.text);
			return;
		}

		const mayStartPage = record.type !== 'end' && record.type !== 'answer' && record.type !== 'sender';
		// Text after one of these is a document of its own.
		const isTool = record.type === 'status' && record.text.startsWith('tool_');
		if (isTool || ['query', 'steer', 'earlier', 'gap'].includes(record.type)) this.#fences = new FenceFollower();
		if (mayStartPage && this.#isOver) yield this.#turn();
		// Our own records are left out, so that a reply that is read again falls into the same pages.
		if (mayStartPage) this.#length += recordOverhead + ('text' in record ? record.text.length : 0);
		yield record;
	}

	get #isOver(): boolean {
		return this.#length >= (this.#fences.isAtLineStart ? pageLength : 2 * pageLength);
	}

	*#divideText(whole: string): Generator<RecordBody> {
		for (let start = 0; start < whole.length; ) {
			if (this.#isOver) yield this.#turn();
			let text = whole.slice(start, start + sliceLength);
			if (this.#length >= pageLength) text = text.slice(0, text.indexOf('\n') + 1 || undefined);
			if (text.length > 1 && /[\ud800-\udbff]/.test(text.slice(-1))) text = text.slice(0, -1);
			start += text.length;
			this.#length += text.length;
			this.#fences.follow(text);
			yield {type: 'text', text};
		}
	}

	#turn(): RecordBody {
		this.number++;
		this.#length = 0;
		return {type: 'page', fence: this.#fences.opener};
	}
}
