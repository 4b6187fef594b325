import {Call} from '../../core/calls/call.js';
import type {CallEvent, CallRecord} from '../../core/calls/events.js';
import {type Outgoing, sendPrompt} from '../../core/calls/source.js';
import {WireLog} from '../../core/calls/wire-log.js';
import {safeLine} from '../../core/text/safe.js';
import type {Agent} from '../../library/protocol/agent.js';
import type {Transcript} from '../transcript/transcript.js';
import type {Turn} from '../transcript/turn.js';
import {Card} from './card.js';
import {recording} from './recording.js';
import type {Services} from './services.js';

/** The console's face of one call: it feeds a transcript, and gives each question a card. */
export class ShownCall {
	cards: Card[] = [];
	#tail = '';

	/** Rejects if nothing was sent. */
	static async send(services: Services, agent: Agent, outgoing: Outgoing): Promise<ShownCall> {
		const wire = new WireLog();
		const source = await sendPrompt(services.bus.require(), agent, outgoing, {
			outlastStalls: true,
			onMessage: message => wire.add(message, wire.first.length === 0, performance.now()),
		});
		return new ShownCall(services, agent.address, new Call(source), wire);
	}

	constructor(
		private readonly services: Services,
		private readonly address: string,
		readonly call: Call,
		private readonly wire?: WireLog,
	) {}

	get lastLine(): string {
		return this.#tail.trimEnd().split('\n').at(-1) ?? '';
	}

	showIn(transcript: Transcript, onEvent: (event: CallEvent) => void): void {
		const {services, address: key, call, wire} = this;
		const live = {log: call.log, call, wire};
		const record = recording(services, {key, transcript, live}, (shown, page) => this.#onShown(shown, page));
		call.log.read(event => {
			const hasExpired = event.type === 'answer' && event.outcome === 'expired' && event.text === '';
			const card = hasExpired && this.cards.find(({question}) => question.number === event.query);
			record(card ? {...event, text: card.strandedText} : event);
			onEvent(event);
		});
	}

	#onShown(record: CallRecord, page?: Turn): void {
		if (record.type === 'text') this.#tail = (this.#tail + record.text).slice(-300);
		if (record.type !== 'query') return;
		this.services.alert(`${safeLine(this.address, 80)} asks a question`);
		const part = page?.query(record.query);
		const kept = this.cards.filter(({question}) => this.call.questions.includes(question));
		if (part?.live) this.cards = [...kept, new Card(this.services, part.live, part)];
	}
}
