import {Call} from '../../core/calls/call.js';
import {withUpdates} from '../../core/calls/controls.js';
import type {CallEvent, CallRecord} from '../../core/calls/events.js';
import {type Outgoing, sendPrompt} from '../../core/calls/source.js';
import type {StoredPart} from '../../core/calls/stored-part.js';
import {WireLog} from '../../core/calls/wire-log.js';
import type {OpenCall} from '../../core/history/open-calls.js';
import {safeLine} from '../../core/text/safe.js';
import type {Agent} from '../../library/protocol/agent.js';
import type {Transcript} from '../transcript/transcript.js';
import type {Turn} from '../transcript/turn.js';
import {Card} from './card.js';
import {recording} from './recording.js';
import type {Services} from './services.js';

/** What the transcript says of a prompt, beside its words. */
type Marks = {readonly startsAnew?: boolean; readonly wasQueued?: boolean};

/** The console's face of one call: it feeds a transcript, and gives each question a card. */
export class ShownCall {
	cards: Card[] = [];
	#tail = '';
	#isLeft = false;
	#heardAt = performance.now();

	/** Sends a prompt and follows its reply. If this rejects, nothing was sent. */
	static async send(
		services: Services,
		agent: Agent,
		outgoing: Outgoing,
		{conversation, ...marks}: Marks & {conversation?: string},
	): Promise<ShownCall> {
		const wire = new WireLog();
		const controls = withUpdates(agent, outgoing.controls);
		const source = await sendPrompt(
			services.bus.require(),
			agent,
			{...outgoing, controls},
			{
				conversation,
				outlastStalls: true,
				onMessage: message => wire.add(message, wire.first.length === 0, performance.now()),
			},
		);
		return new ShownCall(services, agent.address, new Call(source), {wire, marks});
	}

	/** Takes up a kept call that an earlier console left unfinished. Rejects if its stream no longer has it. */
	static async takeUp(services: Services, {id, address}: OpenCall, stored: StoredPart): Promise<ShownCall> {
		const {takeUp} = await import('../../core/kept/calls.js');
		const source = await takeUp(services.bus.require(), services.bus.settings, id, {outlastStalls: true});
		return new ShownCall(services, address, new Call(source), {stored});
	}

	private constructor(
		private readonly services: Services,
		private readonly address: string,
		readonly call: Call,
		private readonly extras: {readonly wire?: WireLog; readonly stored?: StoredPart; readonly marks?: Marks},
	) {}

	get outlastsConsole(): boolean {
		return this.call.isKept && this.services.history !== undefined;
	}

	/** A call that waits for the person's answer is not silent. */
	get silentMs(): number {
		return this.cards.some(({question}) => question.isWaiting) ? 0 : performance.now() - this.#heardAt;
	}

	get lastLine(): string {
		return this.#tail.trimEnd().split('\n').at(-1) ?? '';
	}

	showIn(transcript: Transcript, onEvent: (event: CallEvent) => void): void {
		const {services, address: key, call} = this;
		const {wire, stored, marks} = this.extras;
		const live = {log: call.log, call, wire};
		const record = recording(services, {key, transcript, live, stored}, (shown, page) => this.#onShown(shown, page));
		call.log.read(event => {
			if (this.#isLeft) return;
			const isKeepAlive = event.type === 'status' && event.text === 'ack';
			if (!isKeepAlive && event.type !== 'interruption') this.#heardAt = performance.now();
			if (event.type === 'prompt') record({...event, ...marks});
			else record(event.type === 'answer' && event.text === '' ? {...event, text: this.#textOf(event)} : event);
			onEvent(event);
		});
		if (call.isKept && !stored) this.#noteOpen();
	}

	/** As the console closes. A call that outlasts it stays open in history, for the next one. */
	leave(): void {
		this.#isLeft = this.outlastsConsole;
		if (!this.#isLeft) this.call.stopListening();
	}

	#noteOpen(): void {
		const {log, isKept} = this.call;
		if (!log.ending) this.services.history?.noteOpenCall({id: log.id, address: this.address}, {isKept});
	}

	/** An answer that the call has no text for: one that expired half written, or that an earlier console sent. */
	#textOf({query, outcome}: CallEvent & {type: 'answer'}): string {
		if (outcome === 'sent') return this.extras.stored?.answers.get(query) ?? '';
		return this.cards.find(({question}) => question.number === query)?.strandedText ?? '';
	}

	#onShown(record: CallRecord, page?: Turn): void {
		if (record.type === 'text') this.#tail = (this.#tail + record.text).slice(-300);
		if (record.type !== 'query') return;
		// Noting the call as open lets another console tell that its question still waits.
		if (!this.call.isKept && record.query === 0) this.#noteOpen();
		const part = page?.query(record.query);
		if (!part?.live?.query.wasAnswered) this.services.alert(`${safeLine(this.address, 80)} asks a question`);
		const kept = this.cards.filter(({question}) => this.call.questions.includes(question));
		if (part?.live) this.cards = [...kept, new Card(this.services, part.live, part)];
	}
}
