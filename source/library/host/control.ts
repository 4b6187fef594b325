import {listen, type Message, newInbox} from '../connection/messages.js';
import {Repeater} from '../connection/repeater.js';
import {type Receipt, validReceipt} from '../identity/receipt.js';
import {decodeSteer} from '../protocol/controls-wire.js';
import {decodeCancel, decodeDecided} from '../protocol/extensions.js';
import {decodeAgain} from '../protocol/standing.js';
import type {CallerCheck} from './ask.js';
import type {Reply} from './reply.js';

/** How long the subject stays open after a decision: until the caller says that it arrived, and then for those of others. */
const lingerMs = {unconfirmed: 3_600_000, confirmed: 60_000};
/** A caller that is still there asks again by itself, so the copies of a decision can soon be far apart. */
const decisionPace = {firstMs: 500, mostMs: () => Number.POSITIVE_INFINITY};
const maxEarly = 100;
const maxSteers = 100;

/** Keeps what a caller sends until the handler begins to listen for it. */
export class Mailbox<T> {
	listener?: (item: T) => void;
	readonly #early: T[] = [];

	listen(listener: (item: T) => void): void {
		this.listener = listener;
		for (const item of this.#early.splice(0)) listener(item);
	}

	put(item: T): void {
		if (this.listener) this.listener(item);
		else if (this.#early.length < maxEarly) this.#early.push(item);
	}
}

/** The subject on which a caller may cancel or steer its request, and forwards the decisions that reach it. */
export class Control {
	readonly decisions = new Mailbox<Receipt>();
	readonly steers = new Mailbox<string>();
	/** Hears the caller's messages of any other kind. */
	onOther?: (data: Uint8Array) => void;
	readonly #steerIds = new Set<string>();
	readonly #unsubscribe: () => void;
	#unconfirmed?: Repeater;
	#lingering?: NodeJS.Timeout;

	constructor(
		private readonly reply: Reply,
		isFromCaller: CallerCheck,
	) {
		reply.controlSubject = newInbox(reply.nc);
		this.#unsubscribe = listen(reply.nc, reply.controlSubject, message => isFromCaller(message) && this.#take(message));
		reply.ended.addEventListener('abort', () => {
			if (this.#unconfirmed) this.#linger(lingerMs.unconfirmed);
			else if (this.decisions.listener && reply.record?.receipt?.claims.decision) this.#linger(lingerMs.confirmed);
			else this.#unsubscribe();
		});
	}

	/** Has the end of our reply sent again until the caller shows that it has it. Call it before the reply ends. */
	repeatUntilConfirmed(send: () => unknown): void {
		this.#unconfirmed = new Repeater(this.reply.nc, send, decisionPace);
	}

	stopRepeating(): void {
		if (!this.#unconfirmed) return;
		this.#unconfirmed.stop();
		this.#linger(lingerMs.confirmed);
	}

	#take({data}: Message): void {
		const reason = decodeCancel(data);
		const wanted = decodeAgain(data);
		const steer = decodeSteer(data);
		const decided = decodeDecided(data);
		if (reason !== undefined) {
			// A caller that withdraws its request is about to act on the decisions that it has.
			this.#unconfirmed?.now();
			this.reply.cancel(reason);
		} else if (wanted) this.reply.sendAgain(wanted);
		else if (steer) this.#takeSteer(steer);
		else if (decided) this.#takeDecided(decided);
		else this.onOther?.(data);
	}

	#linger(ms: number): void {
		clearTimeout(this.#lingering);
		this.#lingering = setTimeout(() => {
			this.#unconfirmed?.stop();
			this.#unsubscribe();
		}, ms).unref();
	}

	#takeSteer({id, text}: {id: string; text: string}): void {
		if (this.#steerIds.has(id) || this.#steerIds.size >= maxSteers) return;
		this.#steerIds.add(id);
		this.steers.put(text);
	}

	#takeDecided(envelope: unknown): void {
		const receipt = validReceipt(envelope);
		const {record} = this.reply;
		if (!receipt?.claims.decision || receipt.claims.request !== record?.id.request) return;
		const ours = record.receipt?.claims;
		if (receipt.claims.by === ours?.by && receipt.claims.decision === ours.decision) this.stopRepeating();
		this.decisions.put(receipt);
	}
}
