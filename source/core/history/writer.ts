import QuickLRU from 'quick-lru';
import {type CallRecord, isOpening} from '../calls/events.js';
import {maskSeeds} from '../text/secrets.js';
import {type BufferedTurn, type LogBuffer, sizeOf} from './buffer.js';

const megabyte = 1024 * 1024;
const maxTurnBytes = 64 * megabyte;
const maxTextLength = 8 * megabyte;
const maxBufferBytes = 4 * megabyte;
const keptLastPages = 4;
const turnCut = 'This turn passed 64 MB, so history holds its start and its end. The middle is cut out here.';
const textCut = 'The text above passed 8 MB, so history does not hold the rest of it.';
const notWritten = 'History could not be written here, so part of this turn is missing.';

type Turn = BufferedTurn & {
	/** Once a turn is past the size limit, its latest pages are held here and written when it ends. */
	lastPages?: CallRecord[];
	isCut?: boolean;
	damaged?: boolean;
	/** Its start is not in the file, so nothing more of it could be read back. */
	abandoned?: boolean;
};

const noteAt = ({turn, at, page}: CallRecord, type: 'gap' | 'warning', text: string): CallRecord => ({
	turn,
	at,
	page,
	type,
	text,
});

/** Decides what history leaves out when a turn, or the backlog of a failing disk, grows too big. */
export class LogWriter {
	readonly #turns = new QuickLRU<string, Turn>({maxSize: 20_000});

	constructor(private readonly buffer: LogBuffer) {}

	append(key: string, record: CallRecord): void {
		const id = `${record.turn} ${key}`;
		const turn = this.#turns.get(id) ?? {key, bytes: 0};
		this.#turns.set(id, turn);
		if (turn.abandoned) return;
		if (record.type === 'end') {
			for (const held of turn.lastPages ?? []) this.#write(turn, held);
			turn.lastPages = undefined;
			const outcome = turn.damaged && record.outcome === 'complete' ? 'incomplete' : record.outcome;
			this.buffer.push(turn, {...record, outcome, text: maskSeeds(record.text).slice(0, 65_536)});
			return;
		}

		if (record.type === 'page' && turn.bytes > maxTurnBytes) this.#makeRoom(turn, (record.page ?? 0) - keptLastPages);
		if (turn.lastPages) turn.lastPages.push(record);
		else this.#write(turn, record);
	}

	/** Drops what is unwritten, and whatever the turns so far still send. */
	forget(key: string): void {
		this.buffer.discard(key);
		for (const turn of this.#turns.values()) if (turn.key === key) turn.abandoned = true;
	}

	/** Lets go of the held pages up to `last`. What was asked and answered matters most, so it gets as much room again. */
	#makeRoom(turn: Turn, last: number): void {
		const held = turn.lastPages ?? [];
		turn.lastPages = held.filter(({page = 0}) => page > last);
		for (const record of held.filter(({page = 0}) => page <= last)) {
			if (record.type === 'query' || record.type === 'answer') {
				if (turn.bytes < 2 * maxTurnBytes) this.#write(turn, record);
			} else if (!turn.isCut) {
				turn.isCut = true;
				this.#write(turn, noteAt(record, 'warning', turnCut));
			}
		}
	}

	#write(turn: Turn, record: CallRecord): void {
		const {buffer} = this;
		if ('text' in record && record.text.length > maxTextLength) {
			const text = maskSeeds(record.text).slice(0, maxTextLength);
			this.#write(turn, {...record, text, ...(isOpening(record) && {altered: true})});
			this.#write(turn, noteAt(record, 'warning', textCut));
		} else if (buffer.isFailing(turn.key) && buffer.bytes + sizeOf(record) > maxBufferBytes) {
			turn.damaged = true;
			if (isOpening(record)) turn.abandoned = true;
			else if (turn.last?.record.type !== 'gap') buffer.push(turn, noteAt(record, 'gap', notWritten));
		} else {
			buffer.push(turn, record);
			if (buffer.bytes > maxBufferBytes && !buffer.isFailing(turn.key)) buffer.flush(turn.key);
		}
	}
}
