// Reads a folder of receipt files as a team's log, one file at a time.
import fs from 'node:fs';
import path from 'node:path';
import type {KeyList} from '../../library/approvals/key-list.js';
import type {Policy} from '../../library/approvals/policy.js';
import {type FileVerdict, judgeReceiptFile, type ReceiptFile} from '../../library/approvals/receipt-file.js';
import {messageOf} from '../../library/protocol/failure.js';
import {explaining} from '../files/problem.js';
import {loadReceiptFile} from './receipt-files.js';

/** `unreadable` says why a file that should be a receipt file is none. */
export type LoggedRequest = {readonly path: string} & (
	| {readonly file: ReceiptFile; readonly verdict: FileVerdict; readonly unreadable?: undefined}
	| {readonly unreadable: string}
);

/** The first `most` names after `last`. */
function namesAfter(folder: string, last: string, most: number): string[] {
	let names: string[] = [];
	const listing = fs.opendirSync(folder);
	try {
		for (let entry = listing.readSync(); entry; entry = listing.readSync()) {
			if (entry.name > last && names.push(entry.name) >= 2 * most) names = names.sort().slice(0, most);
		}
	} finally {
		listing.closeSync();
	}

	return names.sort().slice(0, most);
}

/**
 * The paths in a folder and those within it, by name, which for receipts is by time. Hidden ones such as `.git` are left
 * out. A very large folder is listed several times, so that only so many names are in memory.
 */
export function* pathsIn(folder: string, namesAtOnce = 20_000): Generator<string> {
	for (let last: string | undefined = ''; last !== undefined; ) {
		const after: string = last;
		const names = explaining('list', folder, () => namesAfter(folder, after, namesAtOnce));
		for (const name of names.filter(each => !each.startsWith('.'))) {
			const place = path.join(folder, name);
			const isFolder = explaining('read', place, () => fs.lstatSync(place, {throwIfNoEntry: false})?.isDirectory());
			if (isFolder) yield* pathsIn(place, namesAtOnce);
			else yield place;
		}

		last = names[namesAtOnce - 1];
	}
}

/** A request from before there were terms states no demand, so any one trusted signer meets it. */
function anyTrustedSigner({request, evidence}: ReceiptFile, keys: KeyList): Policy | undefined {
	const from = evidence.flatMap(({receipt}) => keys.withRetired.signerOf(receipt.claims) ?? []);
	return request.terms || from.length === 0 ? undefined : {from, need: 1};
}

/** Nothing for a file that is no receipt file, unless its name says that it should be one. */
export function readLogged(place: string, keys: KeyList, policy?: Policy): LoggedRequest | undefined {
	let file: ReceiptFile;
	try {
		// Reading a pipe could wait for ever.
		if (!explaining('read', place, () => fs.statSync(place)).isFile()) return undefined;
		file = loadReceiptFile(place, 'It');
	} catch (error) {
		return /\.json$/i.test(place) ? {path: place, unreadable: messageOf(error)} : undefined;
	}

	return {
		path: place,
		file,
		verdict: judgeReceiptFile(file, {keys, policy: policy ?? anyTrustedSigner(file, keys), countsRetired: true}),
	};
}
