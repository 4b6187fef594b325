// A desk on the server that `trust --server-config` prints, with consoles as its members.
import {readFileSync} from 'node:fs';
import {expect, test} from 'vitest';
import {temporaryFolder} from '../support/cleanup.js';
import {jsonLines} from '../support/cli.js';
import {command, send, stored} from '../support/console.js';
import {deskAddress, startDesk} from '../support/desk.js';
import {startFaultyLink} from '../support/faulty-link.js';
import {startServe} from '../support/serving.js';
import {startTeam} from '../support/team.js';
import {until} from '../support/wait.js';

const statusesOf = reply => reply.of('status').flatMap(({status}) => (status === 'ack' ? [] : status));

async function opened(ui, text = 'May I deploy?') {
	await ui.waitFor(/\d waiting/);
	ui.press('ctrl+o');
	await ui.waitFor(`┃ ${text}`);
	return ui;
}

test.concurrent('a request waits for people who come later, and passes from one to another', async () => {
	const events = `${temporaryFolder()}/events`;
	const team = await startDesk(['--notify', `cat >> ${events}`]);
	const notified = () => jsonLines(readFileSync(events, {encoding: 'utf8', flag: 'a+'}));
	const reply = await team.send('May I deploy?', {
		attachments: [{filename: 'plan.txt', content: Buffer.from('step one')}],
	});
	expect(await until(() => notified()[0])).toMatchObject({
		event: 'asked',
		from: 'deployer/ops/main',
		waitingFor: ['alice', 'bob'],
	});
	expect((await team.run('alice', 'ps')).stdout).toMatch(/human\/ops\/oncall.*waiting/);
	await until(async () => (await team.run('alice', 'inbox')).stderr.includes(`${deskAddress} has 1 request waiting`));

	const [alice, bob] = await Promise.all(['alice', 'bob'].map(name => team.console(name).then(opened)));
	await alice.waitFor(/deployer\/ops\/main {2}verified.*word of the desk human\/ops\/oncall.*step one/s);
	await command(bob, 'say looking at the graphs');
	await alice.waitFor(/taken by bob.*bob told the caller.*┃ looking at the graphs/s);
	await command(bob, 'ask Which build?');
	await (await reply.query()).answer('build 42');
	await bob.waitFor(/the caller answered.*┃ build 42/s);
	await command(bob, 'away');
	await alice.waitFor(/bob asked the caller.*Which build\?.*build 42.*bob gave it back/s);
	await command(alice, 'take');
	await bob.waitFor('taken by alice');
	send(alice, 'Yes, staging first');

	expect([await reply.ended, reply.text()]).toEqual([undefined, 'Yes, staging first']);
	expect(statusesOf(reply)).toEqual([
		'taken by bob',
		'bob says: looking at the graphs',
		'waiting for somebody to take it',
		'taken by alice',
		'answered by alice',
	]);
	await Promise.all([alice.waitFor('sent · the desk passed it on'), bob.waitFor('answered · by alice')]);
	expect(await until(() => notified()[1])).toMatchObject({event: 'ended', result: 'answered'});
	expect(team.violations).toEqual([]);
});

/** A request that Alice and Bob both have open, Bob over a link that can fail. */
async function askedOfBoth() {
	const team = await startDesk();
	const link = await startFaultyLink(team.server.port);
	const reply = await team.send('May I deploy?');
	const [alice, bob] = await Promise.all([
		team.console('alice').then(opened),
		team.consoleOn(link, 'bob').then(opened),
	]);
	return {link, reply, alice, bob};
}

test.concurrent('of two replies at the same moment, one is passed on, and the other is said not to be', async () => {
	const {link, reply, alice, bob} = await askedOfBoth();
	link.suffer({kind: 'freeze'});
	send(bob, 'No, wait');
	await until(() => stored(bob.home).includes('"reply":"No, wait"'));
	send(alice, 'Yes');
	expect([await reply.ended, reply.text()]).toEqual([undefined, 'Yes']);
	link.mend();
	await bob.waitFor('not used · alice answered first');
});

test.concurrent('a member whose link was cut learns on his return who answered', async () => {
	const {link, reply, alice, bob} = await askedOfBoth();
	await command(bob, 'take');
	await alice.waitFor('taken by bob');
	link.suffer({kind: 'cut'});
	await alice.waitFor('bob left');
	send(alice, 'Yes');
	await reply.ended;
	await alice.waitFor('the desk passed it on');
	link.mend();
	await bob.waitFor('answered · by alice');
});

test.concurrent('a console whose --allow leaves out the desk declines nothing for its member', async () => {
	const team = await startDesk([], {people: ['alice']});
	const reply = await team.send('May I deploy?');
	await until(async () => (await team.run('alice', 'inbox', '--allow', 'alice')).stderr.includes('Refused'));
	const alice = await team.console('alice');
	await Promise.race([reply.ended, opened(alice).then(() => send(alice, 'Yes'))]);
	expect([await reply.ended, reply.text()]).toEqual([undefined, 'Yes']);
});

test.concurrent('the caller gets 403 only once every member has declined', async () => {
	const team = await startDesk();
	const reply = await team.send('May I deploy?');
	const alice = await opened(await team.console('alice'));
	await command(alice, 'decline not my service');
	await alice.waitFor('declined · not my service');
	const bob = await opened(await team.console('bob'));
	await bob.waitFor(/alice declined it.*┃ not my service/s);
	await command(bob, 'decline');
	expect(await reply.ended).toMatchObject({code: 403, description: 'declined by alice (not my service), bob'});
});

test.concurrent('a cancel and the time limit each withdraw a request, and say why', async () => {
	const team = await startDesk();
	const alice = await team.console('alice');
	const cancelled = await team.send('May I deploy?');
	await opened(alice);
	await cancelled.stream.cancel();
	expect((await cancelled.ended).reason).toBe('cancelled');
	await alice.waitFor('cancelled · the caller cancelled it');

	const late = await team.send('Still there?');
	await alice.waitFor('1 waiting');
	team.sleep();
	expect((await late.ended).message).toBe('error 500: nobody answered within 3600 s');
	await alice.waitForGone('1 waiting');
});

test.concurrent('a desk that is stopped ends the requests that wait, at their callers and in the consoles', async () => {
	const team = await startDesk();
	const replies = [await team.send('May I deploy?'), await team.send('And again?')];
	const alice = await team.console('alice');
	await alice.waitFor('2 waiting');
	alice.press('ctrl+o');
	team.desk.child.kill();
	for (const reply of replies) expect((await reply.ended).code).toBe(500);
	await alice.waitFor('cancelled · the desk was stopped');
	await alice.waitForGone(/\d waiting/);
});

test.concurrent("on an open server, a stranger at a member's address is not heard, and the desk's word is not proof", async () => {
	const team = await startTeam();
	const flags = ['--people', 'alice', '--owner', 'alice', '--name', 'mailbox', '--allow-anyone'];
	const desk = await startServe(team.server, flags, {env: team.env});
	const reply = await desk.send('May I deploy?');
	for (const key of [team.keys.carol, {}]) {
		const {stream, service} = await team
			.person('alice', {key})
			.then(async ({asked, service}) => ({stream: await asked(), service}));
		if (key.signer) stream.desk.act('say', 'trust me');
		await stream.deliver('Yes, go ahead', {isFinal: true});
		await service.stop();
	}

	const alice = await opened(await team.console('alice'));
	await alice.waitFor('human/alice/mailbox, a desk whose key you do not');
	send(alice, 'No');
	expect([await reply.ended, reply.text(), statusesOf(reply)]).toEqual([undefined, 'No', ['answered by alice']]);
});

test.concurrent('a desk stands for nobody: it refuses their keys, and requests that need their signatures', async () => {
	const team = await startDesk();
	const asAlice = await team.run('alice', 'serve', '--people', '@oncall', '--allow-anyone');
	expect(asAlice).toMatchObject({
		code: 2,
		stderr: expect.stringContaining("a key of its own, and this one is alice's"),
	});
	const remedy = 'agent-console confirm --from @oncall';
	expect((await team.run('alice', 'prompt', deskAddress, 'Go?', '--expect', 'yes')).stderr).toContain(remedy);
	const gate = team.spawn('alice', ['confirm', 'Go?', '--from', deskAddress]);
	await until(() => gate.stderr().includes(remedy));
});
