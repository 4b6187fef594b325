import {expect, test} from 'vitest';
import {requestControls} from '../../../source/core/calls/controls.js';
import {sha256} from '../../../source/library/identity/reply-digest.js';
import {byHand, withHost} from '../../support/host.js';
import {newUser} from '../../support/secure-servers.js';
import {until} from '../../support/wait.js';

const optIn = {extras: {controls: {updates: true}}};
const form = {choices: [{answer: '1', label: 'Tabs'}], isPermission: false};

async function withControls() {
	const hand = byHand();
	const onControls = (_, stream) => stream.update({kind: 'state', title: stream.controls.set?.title ?? null});
	return {...hand, ...(await withHost({signingKey: newUser().signer, conversations: true, onControls}, hand.handler))};
}

test.concurrent('updates and choices go only to a caller that asks for them', async () => {
	const {send, at, agent} = await withControls();
	expect(agent.prompt.extensions).toContain('controls');
	for (const [index, options] of [optIn, {}].entries()) {
		const reply = await send('hi', options);
		const {stream, finish} = await at(index);
		await stream.update({kind: 'thought', text: 'Hm.'});
		const answer = stream.ask('Which?', {form});
		const query = await reply.query();
		expect(query.choices).toEqual(options === optIn ? form.choices : undefined);
		expect(reply.events.filter(({type}) => type === 'update')).toHaveLength(options === optIn ? 1 : 0);
		await query.answer('1');
		await answer;
		finish();
		expect(await reply.ended).toBeUndefined();
	}
});

test.concurrent('a request about a conversation does not wait for its prompt, and counts as none', async () => {
	const {send, at, nc, agent, service, raw} = await withControls();
	const conversation = 'a-name-of-22-or-more-letters';
	await send('hi', {conversation});
	await at();
	const updates = await requestControls(nc, agent, conversation, {request: 'state', set: {title: 'New'}});
	expect(updates).toEqual([{kind: 'state', title: 'New'}]);
	expect(service.workload.calls).toHaveLength(1);
	const stats = await nc.request(`$SRV.STATS.agents.${service.instanceId}`);
	expect(stats.json().endpoints[0]).toMatchObject({name: 'prompt', num_requests: 1});
	expect(await raw('{"prompt":"hi","controls":{"set":7}}').done()).toEqual(['400 controls.set is malformed', 'end']);
});

test.concurrent('a receipt covers each steer that joined the turn, among the questions', async () => {
	const {send, at} = await withControls();
	const reply = await send('hi', optIn);
	await reply.stream.steer('taken');
	await reply.stream.steer('passed over');
	const {stream, finish} = await at();
	const heard = [];
	stream.onSteer(text => heard.push(text));
	await until(() => heard.length === 2);
	const answer = stream.ask('Sure?');
	await stream.update({kind: 'steer', text: heard[0]});
	await (await reply.query()).answer('yes');
	await answer;
	finish();
	expect(await reply.ended).toBeUndefined();
	expect(reply.stream.receipt.claims.questions).toEqual([
		{prompt: sha256('Sure?'), answer: sha256('yes')},
		{prompt: sha256(''), answer: sha256('taken')},
	]);
});
