import {randomUUID} from 'node:crypto';
import {type Delivery, maxPayloadOf} from '../connection/delivery.js';
import {disconnected} from '../connection/messages.js';
import {Repeater} from '../connection/repeater.js';
import {ConnectionState} from '../connection/state.js';
import {type Act, decodeNotice, encodeAct, type Notice} from '../protocol/desk.js';
import {Failure} from '../protocol/failure.js';
import {type Control, Mailbox} from './control.js';
import type {Reply} from './reply.js';
import type {FinishedReply, Output} from './reply-record.js';

type Conclude = (output: Output, onSigned?: (reply: FinishedReply) => void) => Promise<Delivery>;

/** A member's end of a request that a desk has passed on. */
export class DeskConnection {
	readonly notices = new Mailbox<Notice>();
	/** By ID, the acts that no notice has confirmed yet. */
	readonly #unconfirmed = new Map<string | undefined, Repeater>();

	constructor(
		private readonly reply: Reply,
		private readonly control: Control,
		private readonly conclude: Conclude,
	) {
		reply.noticeCount = 0;
		control.onOther = data => this.#take(data);
		reply.ended.addEventListener('abort', () => {
			for (const repeater of this.#unconfirmed.values()) repeater.stop();
		});
	}

	/** The key that signs our acts and our reply. */
	get key(): string | undefined {
		return this.reply.record?.signer?.user;
	}

	/** Signs an act, and sends it until a notice repeats it. Throws if it cannot be sent now. */
	act(kind: Act['kind'], text = ''): void {
		const {reply} = this;
		const {record, signer} = this.#checkCanSend();
		const id = randomUUID();
		const chunk = encodeAct({id, kind, text}, signer, {request: record.id.request, subject: record.subject});
		if (chunk.length > maxPayloadOf(reply.nc)) throw new Failure('invalid', 'This is too long to send. Shorten it.');
		const repeater = new Repeater(reply.nc, () => reply.write([chunk], {isVital: false}));
		this.#unconfirmed.set(id, repeater);
		repeater.now();
	}

	/** Signs the reply, and sends it until the desk says what became of it. Rejects if nothing was signed. */
	async answer(output: Output, onSigned?: (reply: FinishedReply) => void): Promise<void> {
		this.#checkCanSend();
		await this.conclude(output, onSigned);
	}

	#checkCanSend() {
		const {record, nc} = this.reply;
		if (!ConnectionState.of(nc).canSend) throw disconnected();
		if (record?.signer) return {record, signer: record.signer};
		throw new Failure('invalid', 'A desk takes only what a member has signed. Start with --nkey or --signing-key.');
	}

	#take(data: Uint8Array): void {
		const {noticeCount = 0} = this.reply;
		const notice = decodeNotice(data, noticeCount);
		if (notice !== undefined) this.reply.noticeCount = noticeCount + 1;
		if (!notice) return;
		this.#unconfirmed.get(notice.id)?.stop();
		this.#unconfirmed.delete(notice.id);
		if (notice.kind === 'reply' || notice.kind === 'end') this.control.stopRepeating();
		this.notices.put(notice);
	}
}
