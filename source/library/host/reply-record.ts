import type {Signer} from '../identity/keys.js';
import {type Decision, type Receipt, signReceipt} from '../identity/receipt.js';
import {ReplyDigest, type ReplyHashes} from '../identity/reply-digest.js';
import {timestamp} from '../identity/sender-header.js';
import type {Attachment} from '../protocol/envelope.js';

/** A reply longer than this is not kept, so a request that repeats it is refused. */
const maxKeptBytes = 1024 * 1024;

export type Output = {readonly text: string; readonly attachments: readonly Attachment[]};

/** A reply that is over, to give again to a request that repeats. */
export type FinishedReply = Output & {readonly receipt?: Receipt};

/** Which request this is. Two with the same `request` and `from` are one, sent twice. */
export type RequestId = {
	/** The SHA-256 of its payload. */
	readonly request: string;
	/** The key of its verified sender. */
	readonly from: string | null;
};

export const sizeOf = ({text, attachments}: Output): number =>
	attachments.reduce((sum, {content}) => sum + content.length, text.length);

/** A host's own account of its reply to a request with a call ID. */
export class ReplyRecord {
	readonly digest = new ReplyDigest();
	/** The reply so far, until it grows too long to keep. */
	output?: Output = {text: '', attachments: []};
	receipt?: Receipt;

	constructor(
		readonly id: RequestId,
		readonly subject: string,
		readonly signer?: Signer,
	) {}

	add(more: Output): void {
		this.digest.add(more.text, more.attachments);
		const joined = this.with(more);
		this.output = joined && sizeOf(joined) <= maxKeptBytes ? joined : undefined;
	}

	with({text, attachments}: Output): Output | undefined {
		const {output} = this;
		return (
			output && {
				text: output.text + text,
				attachments: attachments.length > 0 ? [...output.attachments, ...attachments] : output.attachments,
			}
		);
	}

	/** The hashes of the reply so far, followed by `last`. */
	hashesWith(last?: Output): ReplyHashes {
		return (last ? this.digest.copy().add(last.text, last.attachments) : this.digest).hashes;
	}

	/** Signs the reply so far, followed by `last`. Gives nothing if the host has no key. */
	sign({last, error, decision}: {last?: Output; error?: number; decision?: Decision}): Receipt | undefined {
		if (!this.signer) return undefined;
		const hashes = this.hashesWith(last);
		const outcome = {decision: decision ?? null, error: error ?? null};
		return signReceipt(this.signer, {...this.id, ...hashes, ...outcome, subject: this.subject, at: timestamp()});
	}
}
