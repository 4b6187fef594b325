import type {Receipt} from '../../library/identity/receipt.js';
import {newCallId} from '../../library/protocol/extensions.js';
import type {CallEvent, CallFile, Verdict} from './events.js';

/**
 * The events of one call in order, and how it stands. It hands each event to its reader and keeps none, so a call
 * may be longer than memory.
 */
export class CallLog {
	ending?: Verdict;
	/** How it would end if nothing more came, such as "stalled". It can be taken back. */
	interruption?: Verdict;
	/** While a kept reply is read back: how long after the prompt the stream stored the current event. */
	elapsedMs?: number;
	#reader?: (event: CallEvent) => void;
	readonly #unread: CallEvent[] = [];
	#queries = 0;

	constructor(readonly id = newCallId()) {}

	get verdict(): Verdict | undefined {
		return this.ending ?? this.interruption;
	}

	/** Sets the log's reader, which hears every event from the first on. */
	read(reader: (event: CallEvent) => void): void {
		this.#reader = reader;
		for (const event of this.#unread.splice(0)) reader(event);
	}

	add(event: CallEvent): void {
		if (this.#reader) this.#reader(event);
		else this.#unread.push(event);
	}

	addFiles(files: readonly CallFile[]): void {
		for (const file of files) this.add({type: 'file', file});
	}

	addReceipt({claims: {by, decision}, envelope}: Receipt): void {
		this.add({type: 'receipt', by, envelope, ...(decision && {decision})});
	}

	/** The number that a question and its answer share. */
	nextQuery(): number {
		return this.#queries++;
	}

	interrupt(verdict: Verdict | undefined): void {
		this.interruption = verdict;
		this.add({type: 'interruption'});
	}

	end(verdict: Verdict): void {
		this.ending = verdict;
		this.add({type: 'end', ...verdict});
	}
}
