import fs from 'node:fs';
import path from 'node:path';
import * as v from 'valibot';
import type {FinishedReply, RequestId} from '../../library/host/call-record.js';
import {openReceipt, type Receipt} from '../../library/identity/receipt.js';
import {sha256} from '../../library/identity/reply-digest.js';
import {parseObject} from '../../library/protocol/json.js';
import type {FileNote, SenderNote} from '../calls/events.js';
import {appendLines, ifPresent, makePrivateFolder, readRange, withFile} from '../files/disk.js';
import {file, formatVersion, from, toStoredJson} from './lines.js';
import {linesBackwards} from './scan.js';

/** A decision or an answer that the person signed. The texts are as they were sent, less any seed. */
export type Signed = {
	readonly text: string;
	readonly files: readonly FileNote[];
	readonly from: SenderNote;
	readonly reply: string;
	readonly receipt: Receipt;
};

const schema = v.object({
	v: v.literal(formatVersion),
	text: v.string(),
	files: v.array(file),
	from,
	reply: v.string(),
	envelope: v.unknown(),
});

function decode(line: Buffer): Signed | undefined {
	try {
		const {envelope, ...rest} = v.parse(schema, parseObject(line.toString().trim()));
		return {...rest, receipt: openReceipt(envelope)};
	} catch {
		return undefined;
	}
}

const keyOf = ({request, from}: RequestId): string => `${request}/${from ?? ''}`;

/** What the person has signed on one bus, so that it can be listed, and given again after a restart. */
export class SignedLog {
	readonly #file: string;
	readonly #places = new Map<string, {start: number; end: number}>();
	#indexedBytes = 0;

	constructor(private readonly folder: string) {
		this.#file = path.join(folder, 'signed.log');
	}

	/** It is on the disk when this returns, since a decision is stored before it is sent. */
	append({receipt, ...rest}: Signed): void {
		const line = toStoredJson({v: formatVersion, id: keyOf(receipt.claims), ...rest, envelope: receipt.envelope});
		makePrivateFolder(this.folder);
		if (appendLines(this.#file, [`${line}\n`]) === 0) throw new Error('the disk is full');
		withFile(this.#file, 'a+', fs.fsyncSync);
	}

	/** The reply to this very request, if it can be given again exactly. */
	recall(id: RequestId): FinishedReply | undefined {
		const signed = ifPresent(() => withFile(this.#file, 'r', descriptor => this.#find(descriptor, keyOf(id))));
		if (!signed) return undefined;
		const {reply, receipt} = signed;
		const isExact =
			keyOf(receipt.claims) === keyOf(id) &&
			sha256(reply) === receipt.claims.reply &&
			receipt.claims.files.length === 0;
		return isExact ? {text: reply, attachments: [], receipt} : undefined;
	}

	/** Newest first. A line whose signature does not hold is `damaged`. */
	*entries(): Generator<Signed | 'damaged'> {
		const descriptor = ifPresent(() => fs.openSync(this.#file, 'r'));
		if (descriptor === undefined) return;
		try {
			for (const {bytes} of linesBackwards(descriptor, 0, fs.fstatSync(descriptor).size)) {
				if (bytes.length > 1) yield decode(bytes) ?? 'damaged';
			}
		} finally {
			fs.closeSync(descriptor);
		}
	}

	clear(): void {
		fs.rmSync(this.#file, {force: true});
		this.#forget();
	}

	#forget(): void {
		this.#places.clear();
		this.#indexedBytes = 0;
	}

	#find(descriptor: number, key: string): Signed | undefined {
		const {size} = fs.fstatSync(descriptor);
		if (size < this.#indexedBytes) this.#forget();
		for (const {bytes, start, end} of linesBackwards(descriptor, this.#indexedBytes, size)) {
			const id = /"id":"([^"]+)"/.exec(bytes.toString('latin1', 0, 160))?.[1] ?? '';
			if ((this.#places.get(id)?.start ?? -1) < start) this.#places.set(id, {start, end});
		}

		this.#indexedBytes = size;
		const place = this.#places.get(key);
		return place && decode(readRange(descriptor, place.start, place.end));
	}
}
