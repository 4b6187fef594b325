import {expect, test} from 'vitest';
import {ownerOf} from '../../../source/core/inbox/registration.js';
import {TrustedKeys} from '../../../source/core/trust/trusted-keys.js';
import {connectWith, newUser, startNkeyServer, temporaryFile} from '../../support/secure-servers.js';

test('the owner is the one given, else the name of our own key, else the user', async () => {
	const {url, alice} = await startNkeyServer();
	const nc = await connectWith({server: url, nkey: alice.nkey});
	const other = newUser();
	const owner = (names: string[], {agent = 'human', ...settings} = {}) => {
		const lines = [...names.map(name => `${name} ${alice.user}`), `signer ${other.user}`];
		const trusted = new TrustedKeys({path: temporaryFile(lines.join('\n')), isNamed: true});
		return ownerOf(nc, {allow: [], trusted, ...settings}, agent);
	};

	const all = ['human/team/oncall', 'review/ops/main', 'Alice'];
	expect(owner(all)).toBe('Alice');
	expect(owner(all, {owner: 'given'})).toBe('given');
	expect(owner(all, {agent: 'review'})).toBe('ops');
	expect(owner(all, {agent: 'codex'})).toBe('Alice');
	expect(owner(all, {signingKey: other.signer})).toBe('signer');
	expect(owner(all, {signingKey: newUser().signer})).toBe('Alice');
	expect(owner(['human/alice/laptop'])).toBe('alice');
	expect(owner(['review/ops/main', 'not.a.token'])).toBe(ownerOf(nc, {allow: []}));
	expect(() => owner(['a broken line'])).toThrow('Line 1');
});
