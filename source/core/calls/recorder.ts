import {noteOf, type ReceivedFiles} from '../files/received.js';
import {SafeStream, safe, safeLine} from '../text/safe.js';
import type {CallEvent, CallFile, CallRecord, FileNote, RecordBody} from './events.js';
import type {CallLog} from './log.js';
import {Pages} from './pages.js';

/** Turns a call's events into records. It is the one door by which their text reaches a screen or history. */
export class Recorder {
	readonly #text = new SafeStream();
	readonly #pages = new Pages();
	/** An answer goes on its question's page, so that a page can be read alone. */
	readonly #queryPages = new Map<number, number>();

	constructor(
		private readonly log: CallLog,
		private readonly onRecord: (record: CallRecord) => void,
		private readonly received?: ReceivedFiles,
	) {}

	take(event: CallEvent): void {
		const isPause = ['query', 'steer', 'earlier', 'gap', 'interruption', 'end'].includes(event.type);
		// Text is held back while the next chunk could complete an escape sequence or a seed.
		if (isPause) this.#add({type: 'text', text: this.#text.end()});
		switch (event.type) {
			case 'change':
			case 'state':
			case 'interruption':
				break;
			case 'prompt':
			case 'request': {
				const text = safe(event.text);
				const files = event.files.map(file => this.#note(file));
				this.#add({...event, text, files, ...(text !== event.text && {altered: true})});
				break;
			}

			case 'text':
				this.#add({type: 'text', text: this.#text.push(event.text)});
				break;
			case 'plan':
				this.#add({type: 'plan', steps: event.steps.map(step => ({...step, text: safeLine(step.text, 1000)}))});
				break;
			case 'file':
				this.#add({type: 'file', file: this.#note(event.file)});
				break;
			default:
				if (event.type === 'status' && event.text === 'ack') break;
				this.#add('text' in event ? {...event, text: safe(event.text)} : event);
		}
	}

	#note(file: CallFile): FileNote {
		return file.isOurs || !this.received ? noteOf(file) : this.received.keep(file);
	}

	#add(whole: RecordBody): void {
		for (const body of this.#pages.divide(whole)) {
			if (body.type === 'query') this.#queryPages.set(body.query, this.#pages.number);
			const page = body.type === 'answer' ? (this.#queryPages.get(body.query) ?? 0) : this.#pages.number;
			if (body.type === 'answer' && body.outcome === 'sent') this.#queryPages.delete(body.query);
			this.onRecord({...body, turn: this.log.id, at: Date.now(), ...(page > 0 && {page})});
		}
	}
}
