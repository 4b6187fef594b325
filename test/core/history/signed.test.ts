import fs from 'node:fs';
import {expect, test} from 'vitest';
import {inboxKey} from '../../../source/core/history/layout.js';
import {SignedLog} from '../../../source/core/history/signed.js';
import {sha256} from '../../../source/library/identity/reply-digest.js';
import {signReceipt} from '../../../source/library/index.js';
import {temporaryFolder} from '../../support/cleanup.js';
import {newUser} from '../../support/secure-servers.js';
import {setUp} from './support.js';

const {signer} = newUser();

function signedOn(day, text = day) {
	const facts = {subject: 's', from: null, request: sha256(text), reply: sha256('yes'), files: [], questions: []};
	const receipt = signReceipt(signer, {...facts, error: null, at: `${day}T00:00:00Z`, decision: 'approve'});
	return {text, files: [], from: {trust: 'unsigned'}, reply: 'yes', receipt};
}

test('a search by time finds what lies behind a line written late, and leaves the old part unread', () => {
	const log = new SignedLog(temporaryFolder());
	log.append(signedOn('2020-01-01'));
	fs.writeFileSync(log.file, `damage that a search would report\n${fs.readFileSync(log.file, 'utf8').repeat(1500)}`);
	for (const day of ['2026-01-02', '2025-12-31', '2026-01-03']) log.append(signedOn(day));
	const found = log.placesSince(Date.parse('2026-01-01')).map(place => log.read(place)?.text);
	expect(found).toEqual(['2026-01-02', '2026-01-03']);
	expect(log.placesSince(0)).toHaveLength(1504);
});

test('clearing the inbox leaves what was signed', () => {
	const history = setUp().open();
	history.keepSigned(signedOn('2026-01-01'));
	history.clear(inboxKey);
	expect(new SignedLog(history.folder).placesSince(0)).toHaveLength(1);
});
