import {randomBytes} from 'node:crypto';
import type {TurnEvent} from '../../core/history/records.js';
import {SafeStream, safe} from '../../core/text/safe.js';
import type {Attachment} from '../../library/protocol/envelope.js';
import {Turn} from '../transcript/turn.js';
import type {Services} from './services.js';

type OpeningEvent = TurnEvent & {type: 'prompt' | 'request'};

/** The one door by which text enters a live turn. It makes the text safe, shows it and stores it. */
export class Recorder {
	readonly turn: Turn;
	readonly #id = randomBytes(6).toString('base64url');
	readonly #text = new SafeStream();
	#queries = 0;

	/** `key` names the history file. */
	constructor(
		private readonly services: Services,
		private readonly key: string,
		opening: OpeningEvent,
	) {
		const record = {...opening, text: safe(opening.text), turn: this.#id, at: Date.now()};
		this.turn = new Turn(record, services.display);
		services.history?.append(key, record);
	}

	text(chunk: string): void {
		this.#addText(this.#text.push(chunk));
	}

	/** Lets out what was held back in case the next chunk completed an escape sequence or a seed. */
	flush(): void {
		this.#addText(this.#text.end());
	}

	record(event: Exclude<TurnEvent, {type: 'prompt' | 'request' | 'text' | 'query'}>): void {
		if (event.type === 'end' || event.type === 'gap') this.flush();
		this.#add('text' in event ? {...event, text: safe(event.text)} : event);
	}

	/** Returns the number that its answer must carry. */
	query(text: string): number {
		this.flush();
		const query = this.#queries++;
		this.#add({type: 'query', query, text: safe(text)});
		return query;
	}

	receive(attachments: readonly Attachment[]): void {
		for (const attachment of attachments) this.record({type: 'file', file: this.services.received.keep(attachment)});
	}

	#addText(text: string): void {
		if (text !== '') this.#add({type: 'text', text});
	}

	#add(event: TurnEvent): void {
		const record = {...event, turn: this.#id, at: Date.now()};
		this.turn.apply(record);
		this.services.history?.append(this.key, record);
		this.services.changed();
	}
}
