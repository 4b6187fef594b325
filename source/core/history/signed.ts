import fs from 'node:fs';
import path from 'node:path';
import * as v from 'valibot';
import type {FinishedReply, RequestId} from '../../library/host/reply-record.js';
import {openReceipt, type Receipt} from '../../library/identity/receipt.js';
import {sha256} from '../../library/identity/reply-digest.js';
import {isObject, parseObject} from '../../library/protocol/json.js';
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

const encode = ({receipt, ...rest}: Signed): string =>
	`${toStoredJson({v: formatVersion, id: keyOf(receipt.claims), ...rest, envelope: receipt.envelope})}\n`;

/** When a line says that it was signed, read without the cost of checking its signature. NaN if it does not say. */
function claimedTime(line: Buffer): number {
	const envelope = parseObject(line.toString().trim())?.envelope;
	const payload = isObject(envelope) ? String(envelope.payload) : '';
	return Date.parse(String(parseObject(Buffer.from(payload, 'base64'))?.at));
}

/** Lines are nearly in order of time, but one can be written late. This many old ones in a row end a search. */
const oldLinesToStop = 1000;

/** Where a line is in the log. It takes little memory, so that a long log can be sorted without being held. */
export type Place = {readonly at: number; readonly start: number; readonly end: number};

/** What the person has signed on one bus, so that it can be listed, and given again after a restart. */
export class SignedLog {
	/** Entries that could not be written yet, oldest first. */
	readonly unwritten: Signed[] = [];
	readonly file: string;
	#places = new Map<string, {start: number; end: number}>();
	#indexedBytes = 0;

	constructor(private readonly folder: string) {
		this.file = path.join(folder, 'signed.log');
	}

	/** It is on the disk when this returns, since a decision is stored before it is sent. If this throws, it waits for `flush`. */
	append(signed: Signed): void {
		this.unwritten.push(signed);
		this.flush();
	}

	flush(): void {
		if (this.unwritten.length === 0) return;
		makePrivateFolder(this.folder);
		this.unwritten.splice(0, appendLines(this.file, this.unwritten.map(encode)));
		withFile(this.file, 'a+', fs.fsyncSync);
		if (this.unwritten.length > 0) throw new Error('the disk is full');
	}

	/** The reply to this very request, if it can be given again exactly. */
	recall(id: RequestId): FinishedReply | undefined {
		const signed =
			this.unwritten.findLast(({receipt}) => keyOf(receipt.claims) === keyOf(id)) ??
			ifPresent(() => withFile(this.file, 'r', descriptor => this.#find(descriptor, keyOf(id))));
		if (!signed) return undefined;
		const {reply, receipt} = signed;
		const isExact =
			keyOf(receipt.claims) === keyOf(id) &&
			sha256(reply) === receipt.claims.reply &&
			receipt.claims.files.length === 0;
		return isExact ? {text: reply, attachments: [], receipt} : undefined;
	}

	/** The lines from a time on, in the order written. `at` is NaN for one that is too damaged to say. */
	placesSince(since: number): Place[] {
		const places: Place[] = [];
		const search = (descriptor: number): void => {
			let oldInARow = 0;
			for (const {bytes, start, end} of linesBackwards(descriptor, 0, fs.fstatSync(descriptor).size)) {
				if (bytes.length <= 1) continue;
				const at = claimedTime(bytes);
				oldInARow = at < since ? oldInARow + 1 : 0;
				if (oldInARow === 0) places.push({at, start, end});
				if (oldInARow === oldLinesToStop) return;
			}
		};

		ifPresent(() => withFile(this.file, 'r', search));
		return places.reverse();
	}

	/** Nothing if the line is damaged, or its signature does not hold. */
	read({start, end}: Place): Signed | undefined {
		return decode(withFile(this.file, 'r', descriptor => readRange(descriptor, start, end)));
	}

	#find(descriptor: number, key: string): Signed | undefined {
		const {size} = fs.fstatSync(descriptor);
		// Its owner may have deleted the file since.
		if (size < this.#indexedBytes) [this.#places, this.#indexedBytes] = [new Map(), 0];
		for (const {bytes, start, end} of linesBackwards(descriptor, this.#indexedBytes, size)) {
			const id = /"id":"([^"]+)"/.exec(bytes.toString('latin1', 0, 160))?.[1] ?? '';
			if ((this.#places.get(id)?.start ?? -1) < start) this.#places.set(id, {start, end});
		}

		this.#indexedBytes = size;
		const place = this.#places.get(key);
		return place && decode(readRange(descriptor, place.start, place.end));
	}
}
