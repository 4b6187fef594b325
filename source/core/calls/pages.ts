import type {RecordBody} from './events.js';

/** A page ends at the first line end past this many characters, or anywhere at twice as many. */
export const pageLength = 128 * 1024;
/** What a record costs beyond its text, so that a flood of tiny ones fills a page too. */
const recordOverhead = 200;
const sliceLength = 32 * 1024;
const fenceLine = /^\s*(`{3,}(?!.*`)|~{3,})(.*)$/;

/** Divides a call's records into pages, each small enough to load by itself. */
export class Pages {
	number = 0;
	#length = 0;
	#lineStart = '';
	#fence?: {readonly marks: string; readonly opener: string};

	/** The record, cut up if need be, with a `page` record wherever the next page starts. */
	*divide(record: RecordBody): Generator<RecordBody> {
		if (record.type === 'text') {
			yield* this.#divideText(record.text);
			return;
		}

		const mayStartPage = record.type !== 'end' && record.type !== 'answer' && record.type !== 'sender';
		if (mayStartPage && this.#length >= pageLength) yield this.#turn();
		this.#length += recordOverhead + ('text' in record ? record.text.length : 0);
		// Text after one of these is a document of its own.
		const isTool = record.type === 'status' && record.text.startsWith('tool_');
		if (isTool || record.type === 'query' || record.type === 'gap') {
			this.#fence = undefined;
			this.#lineStart = '';
		}

		yield record;
	}

	*#divideText(whole: string): Generator<RecordBody> {
		for (let start = 0; start < whole.length; ) {
			const isFull = this.#length >= pageLength;
			if ((isFull && this.#lineStart === '') || this.#length >= 2 * pageLength) yield this.#turn();
			let text = whole.slice(start, start + sliceLength);
			if (this.#length >= pageLength) text = text.slice(0, text.indexOf('\n') + 1 || undefined);
			if (text.length > 1 && /[\ud800-\udbff]/.test(text.slice(-1))) text = text.slice(0, -1);
			start += text.length;
			this.#length += text.length;
			this.#followFences(text);
			yield {type: 'text', text};
		}
	}

	#turn(): RecordBody {
		this.number++;
		this.#length = 0;
		return {type: 'page', fence: this.#fence?.opener};
	}

	// Without this, a page that starts inside a code block would be read as prose, and lose characters to markup.
	#followFences(text: string): void {
		const lines = (this.#lineStart + text).split('\n');
		this.#lineStart = lines.pop()?.slice(0, 100) ?? '';
		for (const line of lines) {
			const [, marks, rest = ''] = fenceLine.exec(line.slice(0, 100)) ?? [];
			if (!marks) continue;
			if (!this.#fence) this.#fence = {marks, opener: marks + rest};
			else if (marks.startsWith(this.#fence.marks) && rest.trim() === '') this.#fence = undefined;
		}
	}
}
