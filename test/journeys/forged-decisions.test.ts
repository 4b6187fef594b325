import {expect, test} from 'vitest';
import {newCallId} from '../../source/library/index.js';
import {rawPrompt} from '../support/host.js';
import {connectWith, newUser} from '../support/secure-servers.js';
import {startTeam} from '../support/team.js';
import {startTeamServer} from '../support/team-server.js';
import {until} from '../support/wait.js';

const decision = (fields = {}) => JSON.stringify({prompt: 'Restart?', call_id: newCallId(), confirm: true, ...fields});

test.concurrent('a forged `decided` shows nothing', async () => {
	// The forgeries are made on an open server, since the team's lets nobody stand at another's address.
	const [team, open] = await Promise.all([startTeamServer(), startTeam()]);
	const ui = await team.console('bob');
	ui.resize(160, 48);
	const [nc, openNc] = await Promise.all([team.connect('ci'), connectWith({server: open.server.url})]);
	const payload = decision({terms: {from: ['alice', 'bob', 'carol'], need: 3}});

	/** A real receipt, by whichever key stands at that person's address. */
	async function receiptOf(owner: string, key, verdict: string, request = payload) {
		const name = newCallId();
		const {asked} = await open.person(owner, {name, key});
		rawPrompt(openNc, request, undefined, `agents.prompt.human.${owner}.${name}`);
		const stream = await asked();
		await stream.decide(verdict);
		return stream.receipt.envelope;
	}

	const chunks = [];
	nc.subscribe('_INBOX.ci.replies', {
		callback: (_error, message) => void chunks.push(message.data.length > 0 && message.json()),
	});
	nc.publish('agents.prompt.human.bob.laptop', payload, {reply: '_INBOX.ci.replies'});
	const control = await until(() => chunks.find(({type}) => type === 'control')?.data.subject);
	const alices = await receiptOf('alice', team.keys.alice, 'approve');
	const carols = await receiptOf('carol', team.keys.carol, 'approve');
	const forgeries = [
		{...alices, signatures: carols.signatures},
		await receiptOf('alice', newUser(), 'approve'),
		await receiptOf('alice', newUser(), 'reject'),
		await receiptOf('alice', team.keys.alice, 'approve', decision()),
		'alice approved',
	];
	for (const receipt of [...forgeries, carols]) nc.publish(control, JSON.stringify({type: 'decided', receipt}));
	await ui.waitFor('1 waiting');
	ui.press('ctrl+o');
	await ui.waitFor('3 of alice, bob, carol · carol approved');
	expect(ui.screen()).not.toMatch(/alice.? (approved|rejected)|rejected/);
});
