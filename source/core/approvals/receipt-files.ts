// Where receipt files are saved. Nothing here ever overwrites or deletes what a file holds.

import fs from 'node:fs';
import path from 'node:path';
import type {ConfirmResult} from '../../library/approvals/confirm.js';
import {type ReceiptFile, readReceiptFile} from '../../library/approvals/receipt-file.js';
import {shortId} from '../../library/approvals/request.js';
import {readText} from '../../library/connection/files.js';
import {attempt} from '../../library/protocol/failure.js';
import {targetOf} from '../files/disk.js';
import {cannot, explaining} from '../files/problem.js';
import {prepareFolder, saveFile} from '../files/save.js';

/** A request can be as large as the server's `max_payload`, which is at most 64 MB, and its receipts come on top. */
export const maxReceiptFileBytes = 80 * 1024 * 1024;

/** Throws unless it is a receipt file. `name` is what that error calls it. */
export const loadReceiptFile = (file: string, name?: string): ReceiptFile =>
	readReceiptFile(readText(file, 'receipt file', maxReceiptFileBytes), name);

/** A receipt holds the whole request, such as a diff. A file that was there already keeps the mode that its owner gave it. */
const privateMode = 0o600;

const statOf = (place: string) => fs.statSync(place, {throwIfNoEntry: false});

const isFolder = (place: string): boolean => /[\\/]$/.test(place) || statOf(place)?.isDirectory() === true;

/** Such as `20260131T120000Z`, which sorts by time and is a valid name on every system. */
const stampOf = (time: Date): string => time.toISOString().replace(/[-:]|\.\d+/g, '');

/** If an earlier receipt file is at this path, gives it a free name beside it, and returns that name. */
export function setEarlierReceiptAside(place: string): string | undefined {
	return explaining('write', place, () => {
		const stats = statOf(place);
		if (!stats?.isFile() || !attempt(() => loadReceiptFile(place))) return undefined;
		const file = targetOf(place);
		const {dir, name, ext} = path.parse(file);
		// An empty file takes the name first, since a rename would replace whatever has it.
		const aside = saveFile(dir, `${name}.${stampOf(stats.mtime)}${ext}`, new Uint8Array());
		fs.renameSync(file, aside);
		return aside;
	});
}

/** Throws unless a receipt could be saved at this file or folder, so that nobody is asked in vain. */
export function checkReceiptPlace(place: string): void {
	explaining('write', place, () => {
		if (isFolder(place)) return prepareFolder(place);
		const stats = statOf(place);
		if (stats?.isFile() && stats.size > 0)
			throw cannot('write', place, 'another file is there, and it is no receipt file. Choose a new name, or a folder.');
		fs.accessSync(stats ? place : path.dirname(targetOf(place)), fs.constants.W_OK);
	});
}

/** Saves the decisions at a path, or under a new name in a folder. Returns where, or nothing if nobody decided. */
export function saveReceipt(place: string, {receiptFile, request}: ConfirmResult): string | undefined {
	if (receiptFile === undefined) return undefined;
	const content = Buffer.from(receiptFile);
	if (explaining('write', place, () => isFolder(place))) {
		prepareFolder(place);
		return saveFile(place, `${stampOf(new Date())}-${shortId(request.digest)}.json`, content, privateMode);
	}

	// Another run may have written here during the wait.
	setEarlierReceiptAside(place);
	return explaining('write', place, () => {
		const stats = statOf(place);
		const isTaken = stats?.isFile() && stats.size > 0 && !place.startsWith('/dev/');
		if (isTaken) return saveFile(path.dirname(place), path.basename(place), content, privateMode);
		fs.appendFileSync(place, content, {mode: privateMode, flush: !stats || stats.isFile()});
		return place;
	});
}
