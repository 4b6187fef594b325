import {readFiles} from '../../core/files/attachments.js';
import {inboxKey, type SenderNote} from '../../core/history/records.js';
import {safeLine} from '../../core/text/safe.js';
import {type Delivery, maxPayloadOf} from '../../library/connection/delivery.js';
import type {ResponseStream} from '../../library/host/response-stream.js';
import {formatAgentId} from '../../library/identity/agent-id.js';
import type {Sender} from '../../library/identity/gate.js';
import type {Envelope} from '../../library/protocol/envelope.js';
import {Failure, RequestRejectedError} from '../../library/protocol/failure.js';
import {senderLabel} from '../transcript/captions.js';
import {Transcript} from '../transcript/transcript.js';
import type {Turn, Verdict} from '../transcript/turn.js';
import {noteOf} from './received-files.js';
import {Recorder} from './recorder.js';
import type {Services} from './services.js';
import {type Outgoing, Thread} from './thread.js';

const probeMs = 2000;
/** A caller that is only reconnecting looks the same as one that left, so it has its idle timeout to come back. */
const graceMs = 60_000;

function noteSender(sender: Sender): SenderNote {
	if (sender.trust === 'unsigned') return {trust: 'unsigned'};
	return {trust: sender.trust, id: formatAgentId(sender.id), name: sender.name && safeLine(sender.name)};
}

/** A prompt to the person, from its arrival to its end. */
export class Request extends Thread {
	/** On the monotonic clock, which orders everything that waits. */
	readonly since = performance.now();
	/** Settles when it ends: it rejects with the error for the caller, unless a reply went out. */
	readonly done: Promise<void>;
	/** The draft was begun with `//`, so it is text even if it reads like a command. */
	meansSlash = false;
	readonly #recorder: Recorder;
	#release: (error?: RequestRejectedError) => void = () => {};
	#leftAt?: number;

	constructor(
		services: Services,
		envelope: Envelope,
		private readonly stream: ResponseStream,
		answerWithinMs: number,
	) {
		const files = envelope.attachments.map(attachment => services.received.keep(attachment));
		const from = noteSender(stream.sender);
		const recorder = new Recorder(services, inboxKey, {type: 'request', text: envelope.prompt, files, from});
		super(services, `${inboxKey}:${recorder.turn.opening.turn}`, new Transcript('', services.display));
		this.#recorder = recorder;
		this.transcript.turns.push(recorder.turn);
		this.isUnread = true;
		// What is approved must be read from its start, however long it is.
		this.viewport.toTop();

		const probing = setInterval(() => void this.#probe(), probeMs);
		const limit = `No answer within ${answerWithinMs / 1000} s.`;
		const deadline = setTimeout(() => this.#end({outcome: 'expired', text: limit}), answerWithinMs);
		this.done = new Promise((resolve, reject) => {
			this.#release = error => {
				clearInterval(probing);
				clearTimeout(deadline);
				if (error) reject(error);
				else resolve();
			};
		});
		stream.signal.addEventListener('abort', () => {
			// A reason of this kind means that the service ended the stream, and not our own reply.
			if (stream.signal.reason instanceof RequestRejectedError)
				this.#end({outcome: 'expired', text: 'Hosting stopped.'});
		});
		void stream.sender.resolve().then(address => {
			if (address !== undefined) recorder.record({type: 'sender', from: {...from, address: safeLine(address)}});
		});
	}

	get turn(): Turn {
		return this.#recorder.turn;
	}

	get from(): SenderNote {
		return this.turn.from ?? {trust: 'unsigned'};
	}

	get title(): string {
		return senderLabel(this.from);
	}

	get isWaiting(): boolean {
		return !this.turn.verdict;
	}

	/** Sends the draft as the reply, and ends the stream. */
	submit(): void {
		this.#requireWaiting();
		void this.#deliver(this.takeDraft(), true);
	}

	/** Sends part of the reply, on a line of its own, and keeps the caller waiting. */
	say(text: string): void {
		this.#requireWaiting();
		this.viewport.follow();
		void this.#deliver({text, files: []}, false);
	}

	ask(question: string): void {
		this.#requireWaiting();
		this.viewport.follow();
		const query = this.#recorder.query(question);
		this.stream.ask(question, {timeoutMs: Number.POSITIVE_INFINITY}).then(
			({prompt, attachments}) => {
				this.#recorder.record({type: 'answer', query, outcome: 'answered', text: prompt});
				this.#recorder.receive(attachments);
				this.isUnread = true;
				this.services.alert(`${this.title} answered you`);
			},
			(error: unknown) => {
				if (this.stream.signal.aborted) return;
				this.#recorder.record({type: 'answer', query, outcome: 'expired', text: ''});
				this.services.notices.fail(error);
			},
		);
	}

	decline(reason: string): void {
		this.#requireWaiting();
		this.#end({outcome: 'declined', text: reason}, new RequestRejectedError(403, reason || 'declined'));
	}

	/** Stops waiting for a caller that left to come back. */
	giveUp(): void {
		this.#end({outcome: 'caller left', text: ''});
	}

	protected fileLimit(): number {
		this.#requireWaiting();
		return maxPayloadOf(this.services.bus.require().nc);
	}

	#requireWaiting(): void {
		const {verdict} = this.turn;
		if (verdict) throw new Failure('invalid', `This request is over (${verdict.outcome}), so nothing was sent.`);
		if (this.sending) throw new Failure('invalid', 'Still sending what you wrote before. Try again in a moment.');
		this.services.bus.require();
	}

	async #deliver(outgoing: Outgoing, isFinal: boolean): Promise<void> {
		const text = isFinal ? outgoing.text : `${outgoing.text}\n`;
		try {
			const attachments = readFiles(outgoing.files, this.fileLimit());
			this.sending = outgoing;
			const delivery = await this.stream.deliver({text, attachments}, {isFinal});
			if (delivery !== 'not delivered') {
				this.#recorder.text(text);
				for (const attachment of attachments) this.#recorder.record({type: 'file', file: noteOf(attachment)});
			}

			this.#afterDelivery(delivery, outgoing, isFinal);
		} catch (error) {
			this.restore(outgoing);
			this.services.notices.fail(error);
		} finally {
			this.sending = undefined;
			this.saveDraft();
		}
	}

	#afterDelivery(delivery: Delivery, outgoing: Outgoing, isFinal: boolean): void {
		if (delivery === 'sent') {
			if (isFinal) this.#end({outcome: 'sent', text: ''});
			return;
		}

		this.restore(outgoing);
		if (delivery === 'not delivered') {
			this.#setPresence(false);
			this.services.notices.fail('Your reply was not delivered: the caller left. It is back in the draft.');
		} else {
			const text = 'The connection broke, so this may have been lost. It is back in the draft, to send again.';
			this.#recorder.record({type: 'gap', text});
		}
	}

	async #probe(): Promise<void> {
		const delivery = await this.stream.probe().catch(() => 'unconfirmed');
		// A caller that has just had our reply stops listening, which is not leaving.
		if (delivery !== 'unconfirmed' && !this.sending && !this.turn.ending) this.#setPresence(delivery === 'sent');
	}

	#setPresence(isPresent: boolean): void {
		const now = performance.now();
		if (isPresent === this.isWaiting && now - (this.#leftAt ?? now) < graceMs) return;
		this.#leftAt = isPresent ? undefined : (this.#leftAt ?? now);
		this.turn.interruption = isPresent ? undefined : {outcome: 'caller left', text: ''};
		if (isPresent) this.services.alert(`${this.title} is back, and waiting`);
		else if (now - (this.#leftAt ?? now) >= graceMs) this.giveUp();
		this.services.changed();
	}

	#end(verdict: Verdict, error = new RequestRejectedError(500, verdict.text || verdict.outcome)): void {
		if (this.turn.ending) return;
		this.#recorder.record({type: 'end', ...(this.turn.interruption ?? verdict)});
		this.#release(verdict.outcome === 'sent' ? undefined : error);
	}
}
