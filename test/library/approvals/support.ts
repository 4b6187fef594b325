import {KeyList} from '../../../source/library/approvals/key-list.js';
import {readRequest} from '../../../source/library/approvals/request.js';
import {signerFromSeed} from '../../../source/library/identity/keys.js';
import {encodeKey} from '../../../source/library/identity/nkey-codec.js';
import {signReceipt} from '../../../source/library/identity/receipt.js';
import {sha256} from '../../../source/library/identity/reply-digest.js';

const names = ['alice', 'aliceDesktop', 'bob', 'carol', 'erin', 'stranger'];

/** The same keys in every run. */
export const signers = Object.fromEntries(
	names.map((name, index) => [name, signerFromSeed(encodeKey('userSeed', Buffer.alloc(32, index + 1)))]),
);

export const keyLines = names.slice(0, -1).map(name => `${name.replace('Desktop', '')} ${signers[name].user}`);
export const groupLines = [
	'dave -',
	'@prod 2 of alice bob carol',
	'@team alice bob carol',
	'@security 1 of carol erin',
];
export const keys = KeyList.parse([...keyLines, ...groupLines].join('\n'));

export const requestWith = (terms?: object) =>
	readRequest(Buffer.from(JSON.stringify({prompt: 'Deploy 42?', call_id: 'a'.repeat(22), confirm: true, terms})));

/** By default, an approval at the signer's own address. */
export const receiptBy = (name: string, request, change = {}) =>
	signReceipt(signers[name], {
		at: '2026-01-01T00:00:00Z',
		subject: `agents.prompt.human.${name}.laptop`,
		from: null,
		request: request.digest,
		reply: sha256('yes'),
		files: [],
		questions: [],
		decision: 'approve',
		error: null,
		...change,
	});
