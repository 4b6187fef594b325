import QuickLRU from 'quick-lru';
import {maskSeeds} from '../text/secrets.js';
import {type BufferedTurn, type LogBuffer, sizeOf} from './buffer.js';
import {startsTurn} from './lines.js';
import type {TurnRecord} from './records.js';

const megabyte = 1024 * 1024;
export const maxTurnBytes = 8 * megabyte;
const maxBufferBytes = 4 * megabyte;
const tooLong = 'This turn passed 8 MB, so history does not hold the rest.';
const notWritten = 'History could not be written here, so part of this turn is missing.';

type Turn = BufferedTurn & {
	capped?: boolean;
	damaged?: boolean;
	/** Its start is not in the file, so nothing more of it could be read back. */
	abandoned?: boolean;
};

const gapAt = ({turn, at}: TurnRecord, text: string): TurnRecord => ({turn, at, type: 'gap', text});

/** Decides what history leaves out when a turn, or the backlog of a failing disk, grows too big. */
export class LogWriter {
	readonly #turns = new QuickLRU<string, Turn>({maxSize: 20_000});

	constructor(private readonly buffer: LogBuffer) {}

	append(key: string, record: TurnRecord): void {
		const id = JSON.stringify([key, record.turn]);
		const turn = this.#turns.get(id) ?? {key, bytes: 0};
		this.#turns.set(id, turn);
		if (turn.abandoned) return;
		if (record.type === 'end') {
			const outcome = turn.damaged && record.outcome === 'complete' ? 'incomplete' : record.outcome;
			this.buffer.push(turn, {...record, outcome, text: maskSeeds(record.text).slice(0, 65_536)});
			return;
		}

		// What was asked and answered matters most, so it gets as much room again.
		const isVital = record.type === 'query' || record.type === 'answer' || record.type === 'sender';
		if (turn.capped && !isVital) return;
		const bytes = sizeOf(record);
		if (this.buffer.bytes + bytes > maxBufferBytes && this.buffer.isFailing(key)) this.#drop(turn, record);
		else if (turn.bytes + bytes > maxTurnBytes * (isVital ? 2 : 1)) this.#cap(turn, record);
		else this.buffer.push(turn, record);
		if (this.buffer.bytes > maxBufferBytes && !this.buffer.isFailing(key)) this.buffer.flush(key);
	}

	/** Drops what is unwritten, and whatever the turns so far still send. */
	forget(key: string): void {
		this.buffer.discard(key);
		for (const turn of this.#turns.values()) if (turn.key === key) turn.abandoned = true;
	}

	#drop(turn: Turn, record: TurnRecord): void {
		turn.damaged = true;
		if (startsTurn(record)) turn.abandoned = true;
		else if (turn.last?.record.type !== 'gap') this.buffer.push(turn, gapAt(record, notWritten));
	}

	#cap(turn: Turn, record: TurnRecord): void {
		if (record.type === 'prompt' || record.type === 'request') {
			this.buffer.push(turn, {
				...record,
				text: maskSeeds(record.text).slice(0, megabyte),
				files: record.files.slice(0, 100),
			});
		}

		if (!turn.capped) this.buffer.push(turn, gapAt(record, tooLong));
		turn.capped = true;
	}
}
