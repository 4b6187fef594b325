import {readFileSync} from 'node:fs';
import {expect, test} from 'vitest';
import {confirm} from '../../../source/library/approvals/confirm.js';
import {KeyList} from '../../../source/library/approvals/key-list.js';
import {judgeReceiptFile, readReceiptFile} from '../../../source/library/approvals/receipt-file.js';
import {track} from '../../support/caller.js';
import {startFaultyLink} from '../../support/faulty-link.js';
import {connectWith, newUser} from '../../support/secure-servers.js';
import {startTeam} from '../../support/team.js';
import {until} from '../../support/wait.js';

/** A request that is open, and a key list whose text the test can change. */
async function asking(policy, {isTracked = false, ...given} = {}) {
	const team = await startTeam();
	const list = {text: readFileSync(team.env.AGENT_CONSOLE_TRUSTED_KEYS, 'utf8')};
	const keys = () => KeyList.parse(list.text);
	const news = [];
	const link = await startFaultyLink(team.server.port);
	const nc = await connectWith({server: link.url});
	const fleet = isTracked ? await track(nc) : undefined;
	const options = {tracker: fleet?.tracker, ...given};
	const result = confirm(nc, {text: 'Deploy 42?', policy, keys, onNews: each => news.push(each), ...options});
	result.catch(() => {});
	const heard = (type: string) => until(() => news.some(each => each.type === type));
	const forget = (name: string) => {
		list.text = list.text.replace(team.keys[name].user, '-');
	};

	return {team, link, fleet, list, keys, news, result, heard, forget};
}

test.concurrent('a misspelt option is refused, so nobody signs without the file', async () => {
	const {result} = await asking({from: ['alice']}, {attachment: {filename: 'a.diff', content: Buffer.from('+a')}});
	await expect(result).rejects.toThrow('no option "attachment"');
});

test.concurrent('each decision is forwarded to everyone, to its signer and to whoever comes later', async () => {
	const policy = {from: ['alice', 'bob', 'carol'], need: 2};
	const {team, keys, result, heard} = await asking(policy);
	const told = {alice: [], bob: [], carol: []};
	async function listen(name: string) {
		const stream = await (await team.person(name)).asked();
		stream.onDecided(({claims}) => told[name].push(keys().nameOf(claims.by)));
		return stream;
	}

	const [alice] = await Promise.all([listen('alice'), listen('carol')]);
	await alice.decide('approve');
	await heard('decided');
	const bob = await listen('bob');
	await until(() => told.bob.length > 0);
	await bob.decide('approve');
	const {decision, receiptFile} = await result;
	expect([decision, judgeReceiptFile(readReceiptFile(receiptFile), {policy, keys: keys()}).decision]).toEqual([
		'approved',
		'approved',
	]);
	const both = ['alice', 'bob'];
	await until(() => Object.values(told).every(names => names.length > 1));
	expect(told).toEqual({alice: both, bob: both, carol: both});
});

test.concurrent('a key stops counting when it is removed, and one that is added starts to', async () => {
	const {team, list, news, result, heard, forget} = await asking({from: ['alice', 'bob']});
	const newKey = newUser();
	await (await (await team.person('bob')).asked()).decide('approve');
	await heard('decided');
	forget('bob');
	await (await (await team.person('alice')).asked()).decide('approve');
	const {verdict} = await until(() => news.filter(({type}) => type === 'decided')[1]);
	expect(verdict).toMatchObject({decision: 'undecided', approvedBy: ['alice']});

	await (await (await team.person('bob', {name: 'new', key: newKey})).asked()).decide('approve');
	await heard('note');
	list.text += `bob ${newKey.user}\n`;
	expect((await result).decision).toBe('approved');
});

test.concurrent('a rejection by someone who was asked counts after their key has gone', async () => {
	const {team, result, forget} = await asking({from: ['alice', 'bob'], need: 1});
	const bob = await (await team.person('bob')).asked();
	forget('bob');
	await bob.decide('reject');
	expect((await result).decision).toBe('rejected');
});

test.concurrent('an approval that meets a broken key list fails the request', async () => {
	const {team, list, result} = await asking({from: ['alice']});
	const alice = await (await team.person('alice')).asked();
	list.text += 'a bad line\n';
	await alice.decide('approve');
	await expect(result).rejects.toThrow('Line 5 of the key list');
});

test.concurrent('somebody who has only just come back is waited for after a break', async () => {
	const stop = new AbortController();
	const options = {signal: stop.signal, isTracked: true};
	const {team, link, fleet, news, result, heard} = await asking({from: ['alice', 'bob'], need: 1}, options);
	const [earlier, bob] = await Promise.all([team.person('alice'), team.person('bob').then(({asked}) => asked())]);
	const {replySubject} = await earlier.asked();
	await earlier.service.stop();
	await heard('note');
	link.suffer({kind: 'drop', count: 1000, only: replySubject});
	const alice = await team.person('alice');
	const stream = await alice.asked();
	await fleet.becomes(alice.service, 'online');
	link.suffer({kind: 'cut'});
	await stream.decide('reject');
	await alice.service.stop();
	await bob.decide('approve');
	link.mend();
	await heard('decided');
	expect(news.at(-1).verdict.heldBack).toContain('human/alice/laptop may have rejected it');
	stop.abort();
	expect((await result).decision).toBe('undecided');
});

test.concurrent('a withdrawal that is lost is sent again', async () => {
	const {team} = await asking({from: ['alice', 'bob']});
	const link = await startFaultyLink(team.server.port);
	const nc = await connectWith({server: link.url});
	const desktop = await (await team.person('alice', {name: 'desktop', nc, keepAliveMs: 100})).asked();
	link.suffer({kind: 'drop', only: '"cancel"'});
	await (await (await team.person('alice')).asked()).decide('approve');
	expect(await until(() => desktop.signal.reason)).toMatchObject({reason: 'approved by alice'});
});

test.concurrent('a signal withdraws it, with its reason', async () => {
	const stop = new AbortController();
	const {team, result} = await asking({from: ['alice']}, {signal: stop.signal});
	const alice = await (await team.person('alice')).asked();
	stop.abort('the build failed');
	expect(await result).toMatchObject({decision: 'undecided', receiptFile: undefined});
	expect(await until(() => alice.signal.reason)).toMatchObject({reason: 'the build failed'});
});
