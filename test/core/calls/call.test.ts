import {expect, test} from 'vitest';
import {Call} from '../../../source/core/calls/call.js';
import {prompt} from '../../../source/library/index.js';
import {byHand, withHost} from '../../support/host.js';
import {until} from '../../support/wait.js';

test('a cancel reaches an agent that has stalled, and does not wait for it', async () => {
	const {handler, at} = byHand();
	const {nc, agent} = await withHost({keepAliveMs: 3_600_000}, handler);
	const reply = await prompt(nc, agent, 'go', {idleTimeoutMs: 50, outlastStalls: true});
	const call = new Call({id: 'a', text: 'go', files: [], reply});
	const {stream} = await at();
	await stream.send('working');
	await until(() => call.progress === 'streaming' && call.log.interruption);
	await call.cancel('enough');
	expect(call.log.verdict.outcome).toBe('stalled');
	expect(await until(() => stream.signal.reason)).toMatchObject({reason: 'enough'});
});
