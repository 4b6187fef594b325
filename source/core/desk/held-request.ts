import {type Evidence, holds} from '../../library/approvals/evidence.js';
import {Recipients} from '../../library/approvals/recipients.js';
import type {Person} from '../../library/approvals/who.js';
import {maxPayloadOf} from '../../library/connection/delivery.js';
import type {ResponseStream} from '../../library/host/response-stream.js';
import {signatureOf} from '../../library/identity/receipt.js';
import {sha256} from '../../library/identity/reply-digest.js';
import {maxSenderHeaderBytes} from '../../library/identity/sender-header.js';
import {type Act, encodeNotice, type Notice, openAct} from '../../library/protocol/desk.js';
import {encodeAttachments} from '../../library/protocol/envelope.js';
import {messageOf, RequestRejectedError} from '../../library/protocol/failure.js';
import type {BusConnection} from '../bus/bus.js';
import type {Members} from './members.js';

const maxActs = 1000;

type Options = Pick<BusConnection, 'nc' | 'tracker'> & {
	/** The desk's own, which may be one of a member's addresses. */
	readonly address: string;
	readonly members: Members;
	/** The caller's stream. */
	readonly stream: ResponseStream;
	/** What the members get. */
	readonly payload: Uint8Array;
	readonly callId: string;
};

/** One request at a desk. It stays in front of every member, tells each what the others do, and takes the first reply. */
export class HeldRequest {
	/** The first reply that a member has signed. It rejects with the caller's error once all have declined. */
	readonly reply: Promise<Evidence>;
	readonly #recipients: Recipients;
	readonly #digest: string;
	readonly #notices: Uint8Array[] = [];
	readonly #actIds = new Set<string>();
	/** Each with their words for the caller. */
	readonly #declined = new Map<Person, string>();
	#taker?: {readonly key: string; readonly subject: string};
	#settle?: (outcome: Evidence | Error) => void;
	#keys: Members['keys'];

	constructor(private readonly options: Options) {
		const {nc, tracker, address, members, payload, callId} = options;
		this.reply = new Promise((resolve, reject) => {
			this.#settle = outcome => {
				this.#settle = undefined;
				if (outcome instanceof Error) reject(outcome);
				else resolve(outcome);
			};
		});
		this.#digest = sha256(payload);
		this.#keys = members.keys;
		this.#recipients = new Recipients(nc, {
			callId,
			tracker,
			request: {payload, digest: this.#digest},
			notices: this.#notices,
			awaits: addressee => addressee.address !== address && members.areAt(addressee, this.#declined),
			mayAnswer: key => members.hasKey(key),
			// The server's answer to a copy is the quickest sign that whoever has taken it is out of reach.
			mayRest: subject => subject !== this.#taker?.subject,
			onReceipt: (evidence, {wasAdmitted}) => this.#onReceipt(evidence, wasAdmitted),
			onAct: (data, subject) => this.#onAct(data, subject),
			onHolders: () => this.#checkTaker(),
			onNews() {},
			onFailure: error => this.#settle?.(error instanceof Error ? error : new Error(messageOf(error))),
		});
		this.#recipients.start();
	}

	/** The members who have not declined. */
	get waitingFor(): readonly string[] {
		return this.options.members.without(this.#declined);
	}

	/** Whether a member's console still shows it, as far as we know. */
	get isInAConsole(): boolean {
		return this.#recipients.isHeld;
	}

	/** Follows the key list, and gives the request back if whoever has it has fallen silent. */
	check(): void {
		const {keys} = this.options.members;
		this.#checkTaker();
		if (keys === this.#keys) return;
		this.#keys = keys;
		this.#recipients.update('you no longer answer for this desk');
		// A reply that was turned away may count now, and its host gives it again.
		this.#recipients.sendNow();
		this.#checkDeclined();
	}

	/** Withdraws it, and until `stop` tells every member how it ended. `used` is the reply that the caller got. */
	end(reason: string, used?: Evidence): void {
		const reply = used && ({kind: 'reply', by: used.receipt.claims.by, id: signatureOf(used.receipt)} as const);
		this.#settle = undefined;
		this.#tell({kind: 'end', text: reason, ...reply});
		this.#recipients.withdraw(reason);
	}

	stop(): Promise<void> {
		return this.#recipients.stop();
	}

	#tell(notice: Notice): void {
		const number = this.#notices.length;
		const whole = encodeNotice(number, notice);
		// Notices are taken in order, so one that cannot be sent would hold up the rest.
		const fits = whole.length + maxSenderHeaderBytes <= maxPayloadOf(this.options.nc);
		const text = '(This was too large for the desk to pass on.)';
		this.#notices.push(fits ? whole : encodeNotice(number, {...notice, text, attachments: undefined}));
		this.#recipients.sendNotices();
	}

	#tellCaller(text: string): void {
		this.options.stream.status(text).catch(() => {});
	}

	#onReceipt(evidence: Evidence, wasAdmitted: boolean): boolean {
		const {claims} = evidence.receipt;
		if (!this.options.members.haveSigned(claims)) return false;
		// A host that knows nothing of desks can decline too. One whose --allow leaves out the desk has declined nothing.
		if (claims.error === 403 && wasAdmitted) this.#act({id: '', kind: 'decline', text: ''}, claims.by, claims.subject);
		else if (claims.error === null && holds(evidence)) this.#settle?.(evidence);
		return true;
	}

	#onAct(data: unknown, subject: string): void {
		const {act, claims} = openAct(data, this.#digest) ?? {};
		if (!act || claims?.subject !== subject || !this.options.members.haveSigned(claims)) return;
		if (this.#actIds.has(act.id) || this.#actIds.size >= maxActs) return;
		this.#actIds.add(act.id);
		this.#act(act, claims.by, subject);
	}

	#act({id, kind, text}: Act, key: string, subject: string): void {
		const {members} = this.options;
		if (!this.#settle || this.#declined.has(members.keys.personOf(key))) return;
		const name = members.nameOf(key);
		const isTaker = this.#taker?.key === key;
		this.#tell({kind, id, text, by: key});
		if (kind === 'pass' || kind === 'decline') {
			if (isTaker) this.#giveBack();
		} else {
			if (!isTaker) this.#tellCaller(`taken by ${name}`);
			this.#taker = {key, subject};
		}

		if (kind === 'say') this.#tellCaller(`${name} says: ${text}`);
		else if (kind === 'ask') void this.#ask(text);
		else if (kind === 'decline') {
			this.#declined.set(members.keys.personOf(key), text ? `${name} (${text})` : name);
			this.#recipients.update('you declined it');
			this.#checkDeclined();
		}
	}

	/** The question stays open if its member leaves, and whoever comes next gets the answer. */
	async #ask(question: string): Promise<void> {
		try {
			const {prompt, attachments} = await this.options.stream.ask(question, {timeoutMs: Number.POSITIVE_INFINITY});
			if (this.#settle) this.#tell({kind: 'answer', text: prompt, attachments: encodeAttachments(attachments)});
		} catch (error) {
			if (this.#settle && !this.options.stream.signal.aborted)
				this.#tell({kind: 'answer', text: `(The desk got no answer that it could read: ${messageOf(error)})`});
		}
	}

	#checkTaker(): void {
		const taker = this.#taker;
		if (!taker || !this.#settle || this.#recipients.isPresent(taker.key, taker.subject)) return;
		this.#tell({kind: 'lost', text: '', by: taker.key});
		this.#giveBack();
	}

	#giveBack(): void {
		this.#taker = undefined;
		this.#tellCaller('waiting for somebody to take it');
	}

	#checkDeclined(): void {
		if (this.#declined.size === 0 || this.waitingFor.length > 0) return;
		this.#settle?.(new RequestRejectedError(403, `declined by ${[...this.#declined.values()].join(', ')}`));
	}
}
