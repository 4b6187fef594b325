import fs from 'node:fs';
import path from 'node:path';
import {ifPresent} from '../../core/files/disk.js';
import {stateFolder} from '../../core/files/own-folders.js';
import {explaining} from '../../core/files/problem.js';
import {type Signed, SignedLog} from '../../core/history/signed.js';
import {safeLine} from '../../core/text/safe.js';
import {count} from '../../core/text/words.js';
import type {TrustedKeys} from '../../core/trust/trusted-keys.js';
import {shortId} from '../../library/approvals/request.js';
import {pastTense} from '../script/decisions.js';
import {note, printEach} from '../script/output.js';

type AuditOptions = {readonly since: number; readonly trusted: TrustedKeys; readonly isJson: boolean};

/** What was signed on every bus, oldest first. Each entry is read and checked only when its turn comes. */
function* signedSince(root: string, since: number): Generator<Signed> {
	const reading = <T>(read: () => T): T => explaining('read', root, read);
	const entries = reading(() => ifPresent(() => fs.readdirSync(root, {withFileTypes: true}))) ?? [];
	const logs = entries.filter(each => each.isDirectory()).map(({name}) => new SignedLog(path.join(root, name)));
	const lines = logs.flatMap(log => reading(() => log.placesSince(since)).map(place => ({log, place})));
	const damaged = new Map<SignedLog, number>();
	for (const {log, place} of lines.sort((a, b) => (a.place.at || 0) - (b.place.at || 0))) {
		const signed = reading(() => log.read(place));
		if (signed) yield signed;
		else damaged.set(log, (damaged.get(log) ?? 0) + 1);
	}

	for (const [{file}, total] of damaged) note(`Left out ${count(total, 'damaged line')} of ${file}`);
}

function toJson({text, files, reply, receipt: {claims, envelope}}: Signed, trusted: TrustedKeys) {
	const {at, request, by, subject, from, decision} = claims;
	const keys = trusted.latest.withRetired;
	return {
		at,
		id: request,
		decision,
		by,
		byName: keys.nameOf(by) ?? null,
		subject,
		from,
		fromName: (from && keys.nameOf(from)) ?? null,
		text,
		files,
		reply,
		envelope,
	};
}

function toLine({text, reply, receipt: {claims}}: Signed, trusted: TrustedKeys): string {
	const verb = claims.decision ? pastTense[claims.decision] : 'answered';
	const asker = claims.from ? trusted.describe(claims.from) : 'an unverified sender';
	return `${claims.at}  ${shortId(claims.request)}  ${verb} by ${trusted.describe(claims.by)} for ${asker}\n  ┃ ${safeLine(text, 300)}\n  → ${safeLine(reply, 300)}`;
}

export async function runAudit({since, trusted, isJson}: AuditOptions): Promise<number> {
	trusted.load();
	const total = await printEach(signedSince(stateFolder(process.env), since), {
		isJson,
		toJson: each => toJson(each, trusted),
		toText: each => toLine(each, trusted),
	});
	if (total === 0) note('Nothing was signed here in that time. A console signs in host mode, when it has a key.');
	return 0;
}
