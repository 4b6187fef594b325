import type {KeyList} from '../../library/approvals/key-list.js';
import type {DeskConnection} from '../../library/host/desk-connection.js';
import {shortKey} from '../../library/identity/keys.js';
import {type Receipt, signatureOf} from '../../library/identity/receipt.js';
import type {Sender} from '../../library/identity/sender.js';
import type {Act, DeskField, Notice} from '../../library/protocol/desk.js';
import {decodeAttachment} from '../../library/protocol/envelope.js';
import type {SenderNote, Verdict} from '../calls/events.js';
import type {CallLog} from '../calls/log.js';
import {safeLine} from '../text/safe.js';

/** The caller of a request that a desk has passed on. It is verified only if the key list trusts the desk at its address. */
export function noteCaller({address, from, since}: DeskField, sender: Sender, keys?: KeyList): SenderNote {
	const names = sender.trust === 'verified' ? (keys?.namesOf(sender.id.user) ?? []) : [];
	const isTrusted = address.startsWith('human/') && names.includes(address);
	const trust = from.id === undefined ? 'unsigned' : from.trust === 'verified' && isTrusted ? 'verified' : 'claimed';
	return {
		trust,
		id: from.id && safeLine(from.id),
		address: trust === 'verified' && from.address ? safeLine(from.address) : undefined,
		desk: {address: safeLine(address), isTrusted, waitedMs: Math.max(0, Date.now() - Date.parse(since))},
	};
}

export const callerAnswered = 'the caller answered';

const deeds = {
	take: 'took it',
	pass: 'gave it back',
	say: 'told the caller',
	ask: 'asked the caller',
	decline: 'declined it',
	lost: 'left, so it is back with everyone',
};

/** What has happened to a request at its desk, by the desk's notices. */
export class DeskExchange {
	/** The key of the member who has it. */
	#taker?: string;
	/** The notice that ends it for us. */
	#last?: Notice;

	constructor(
		private readonly log: CallLog,
		private readonly connection: DeskConnection,
		private readonly keys: () => KeyList | undefined,
	) {}

	/** Who has it: "you", or a name. */
	get taker(): string | undefined {
		return this.#taker && this.#nameOf(this.#taker);
	}

	get isOurs(): boolean {
		return this.#taker !== undefined && this.#taker === this.connection.key;
	}

	/** It shows once the desk has repeated it. Throws if it cannot be sent now. */
	act(kind: Act['kind'], text?: string): void {
		this.connection.act(kind, text);
	}

	/** How it has ended for us, if it has. `ours` is the receipt of our reply. */
	verdictOn(ours?: Receipt): Verdict | undefined {
		if (!this.#last) return undefined;
		const {kind, by = '', id, text} = this.#last;
		if (ours && kind === 'reply' && id === signatureOf(ours)) return {outcome: 'sent', text: 'the desk passed it on'};
		if (ours) return {outcome: 'not used', text: kind === 'reply' ? `${this.#nameOf(by)} answered first` : text};
		if (kind === 'reply') return {outcome: 'answered', text: `by ${this.#nameOf(by)}`};
		return {outcome: kind === 'decline' ? 'declined' : 'cancelled', text};
	}

	take(notice: Notice): void {
		const {kind, by = '', text, attachments = []} = notice;
		if (kind === 'reply' || kind === 'end' || (kind === 'decline' && by === this.connection.key)) {
			this.#last ??= notice;
			return;
		}

		if (kind === 'take' || kind === 'say' || kind === 'ask') this.#taker = by;
		else if (by === this.#taker) this.#taker = undefined;
		const heading = kind === 'answer' ? callerAnswered : `${this.#nameOf(by)} ${deeds[kind]}`;
		this.log.add({type: 'notice', heading, text});
		this.log.addFiles(attachments.flatMap(file => decodeAttachment(file) ?? []));
	}

	#nameOf(key: string): string {
		return key === this.connection.key ? 'you' : safeLine(this.keys()?.nameOf(key) ?? shortKey(key));
	}
}
