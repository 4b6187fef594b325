import {expect, test} from 'vitest';
import {openReceipt, prompt} from '../../source/library/index.js';
import {follow, talk} from '../support/caller.js';
import {byHand, host} from '../support/host.js';
import {mockAgent} from '../support/mock-agent.js';
import {newUser} from '../support/secure-servers.js';
import {until} from '../support/wait.js';
import {serveDemo} from './support.js';

async function serveApproval() {
	const {user, signer} = newUser();
	const served = await serveDemo('approval', {args: ['--approver', user]});
	const hostPerson = (handler, signingKey = signer) => host(served.nc, {agent: 'human', signingKey}, handler);
	return {...served, user, signer, hostPerson};
}

test.concurrent('approval acts only on a signed approval, and prints remote text inert', async () => {
	const {demo, nc, agent, user, hostPerson} = await serveApproval();
	await hostPerson(({prompt}, stream) => stream.decide(prompt.includes('"allowed"') ? 'approve' : 'reject'));
	expect((await talk(nc, agent, 'refused \u202e')).error).toMatchObject({code: 403});
	expect((await talk(nc, agent, 'allowed')).text).toContain('pretended to do it');
	expect(await demo.interrupt()).toBe(0);
	expect(demo.output().match(/Pretending to do "\w+"/g)).toEqual(['Pretending to do "allowed"']);
	expect(openReceipt(JSON.parse(/^\{.*/m.exec(demo.output())[0])).claims).toMatchObject({
		by: user,
		decision: 'approve',
	});
	expect(demo.output()).toMatch(/Did not do "refused [^\u202e]*rejected by U/);
});

test.concurrent("approval takes no other key's word, though it answers at the approver's address", async () => {
	const {nc, agent, user, signer, hostPerson} = await serveApproval();
	const names = {agent: 'human', owner: 'me', name: 'main'};
	const person = await mockAgent({url: nc.getServer()}, {...names, metadata: {signing_nkey: user}});
	await person.stopServing();
	const impostor = byHand();
	await hostPerson(impostor.handler, newUser().signer);
	const reply = follow(await prompt(nc, agent, 'deploy'));
	await (await impostor.at()).stream.decide('approve');
	await host(nc, {agent: 'human', name: 'real', signingKey: signer}, (_envelope, stream) => stream.decide('reject'));
	expect(await reply.ended).toMatchObject({code: 403});
});

test.concurrent('approval withdraws its request when its own caller cancels', async () => {
	const {demo, nc, agent, hostPerson} = await serveApproval();
	const {handler, at} = byHand();
	await hostPerson(handler);
	const reply = follow(await prompt(nc, agent, 'deploy'));
	const {stream} = await at();
	await reply.stream.cancel();
	expect(await reply.ended).toMatchObject({reason: 'cancelled'});
	expect(await until(() => stream.signal.reason)).toMatchObject({reason: 'no longer needed'});
	expect(demo.output()).not.toContain('Pretending');
});
