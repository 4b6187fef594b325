import {type CallRecord, isOpening, type OpeningRecord} from './events.js';

/** What history holds of a call that is taken up. Its reply is read again from the start, and only the rest is stored. */
export class StoredPart {
	/** The texts of the answers that were sent, by question. */
	readonly answers = new Map<number, string>();
	hasEnded = false;
	/** How much of each type is still to come again: characters of text, and records of the others. */
	readonly #left = new Map<CallRecord['type'], number>();

	constructor(readonly opening: OpeningRecord) {}

	add(record: CallRecord): void {
		const {type} = record;
		if (type === 'end') this.hasEnded = true;
		else if (type === 'answer') {
			if (record.outcome === 'sent') this.answers.set(record.query, record.text);
		} else if (type !== 'gap')
			this.#left.set(type, (this.#left.get(type) ?? 0) + (type === 'text' ? record.text.length : 1));
	}

	/** The part of a record that history lacks, if any. */
	rest(record: CallRecord): CallRecord | undefined {
		if (isOpening(record) || (record.type === 'answer' && this.answers.has(record.query))) return undefined;
		const left = this.#left.get(record.type) ?? 0;
		if (left === 0) return record;
		const size = record.type === 'text' ? record.text.length : 1;
		this.#left.set(record.type, Math.max(0, left - size));
		return record.type === 'text' && size > left ? {...record, text: record.text.slice(left)} : undefined;
	}
}
