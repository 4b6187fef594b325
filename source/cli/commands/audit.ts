import fs from 'node:fs';
import path from 'node:path';
import {ifPresent} from '../../core/files/disk.js';
import {explaining} from '../../core/files/problem.js';
import {stateFolder} from '../../core/history/layout.js';
import {type Signed, SignedLog} from '../../core/history/signed.js';
import {safeLine} from '../../core/text/safe.js';
import {count} from '../../core/text/words.js';
import type {TrustedKeys} from '../../core/trust/trusted-keys.js';
import {pastTense} from '../script/decisions.js';
import {note, print, printJson} from '../script/output.js';

type AuditOptions = {readonly since: number; readonly trusted: TrustedKeys; readonly isJson: boolean};

const timeOf = ({receipt}: Signed): number => Date.parse(receipt.claims.at);

function readSigned(root: string, since: number): Signed[] {
	const found: Signed[] = [];
	for (const folder of ifPresent(() => fs.readdirSync(root, {withFileTypes: true})) ?? []) {
		let damaged = 0;
		for (const entry of folder.isDirectory() ? new SignedLog(path.join(root, folder.name)).entries() : []) {
			if (entry === 'damaged') damaged++;
			else if (timeOf(entry) >= since) found.push(entry);
		}

		if (damaged > 0)
			note(`Left out ${count(damaged, 'damaged line')} of ${path.join(root, folder.name, 'signed.log')}`);
	}

	return found.reverse().sort((a, b) => timeOf(a) - timeOf(b));
}

function toJson({text, files, reply, receipt: {claims, envelope}}: Signed, trusted: TrustedKeys) {
	const {at, by, subject, from, decision} = claims;
	return {
		at,
		decision,
		by,
		subject,
		from,
		fromName: (from && trusted.nameOf(from)) ?? null,
		text,
		files,
		reply,
		envelope,
	};
}

function toLine({text, reply, receipt: {claims}}: Signed, trusted: TrustedKeys): string {
	const verb = claims.decision ? pastTense[claims.decision] : 'answered';
	const asker = claims.from ? trusted.describe(claims.from) : 'an unverified sender';
	return `${claims.at}  ${verb}  for ${asker}\n  ┃ ${safeLine(text, 300)}\n  → ${safeLine(reply, 300)}\n`;
}

export function runAudit({since, trusted, isJson}: AuditOptions): number {
	trusted.load();
	const root = stateFolder(process.env);
	const found = explaining('read', root, () => readSigned(root, since));
	if (isJson) printJson(found.map(each => toJson(each, trusted)));
	else for (const each of found) print(toLine(each, trusted));
	if (found.length === 0)
		note('Nothing was signed here in that time. A console signs in host mode, when it has a key.');
	return 0;
}
