import {once} from 'node:events';
import {expect, test} from 'vitest';
import {type Connection, type PromptHandler, RequestRejectedError} from '../../source/library/index.js';
import {talk} from '../support/caller.js';
import {host} from '../support/host.js';
import {serveDemo} from './support.js';

const hostPerson = (nc: Connection, name: string, handler: PromptHandler) =>
	host(nc, {agent: 'human', owner: 'test', name}, handler);

test('approval acts only on a complete yes, and prints remote text inert', async () => {
	const {demo, nc, agent} = await serveDemo('approval');
	expect((await talk(nc, agent, 'alone')).error).toMatchObject({code: 404});
	await hostPerson(nc, 'desk', async ({prompt}, stream) => {
		if (prompt.includes('"refused"')) return stream.send('yes \x1b[2Jbut no');
		if (prompt.includes('"allowed"')) await stream.ask('Why?');
		await stream.send('Yes');
		if (prompt.includes('"broken"')) throw new RequestRejectedError(500, 'gone');
	});
	expect((await talk(nc, agent, 'refused')).error).toMatchObject({code: 403});
	expect((await talk(nc, agent, 'broken')).error).toMatchObject({code: 403});
	expect((await talk(nc, agent, 'allowed')).text).toContain('pretended to do it');
	await hostPerson(nc, 'other', (_envelope, stream) => stream.send('yes'));
	expect((await talk(nc, agent, 'crowded')).error).toMatchObject({code: 409});

	expect(await demo.interrupt()).toBe(0);
	expect(demo.output().match(/Pretending.*/g)).toEqual(['Pretending to do "allowed".']);
	expect(demo.output()).toContain('yes ␛[2Jbut no');
});

test('approval asks the named person, and Ctrl+C while it waits is no answer', async () => {
	const {demo, nc, agent} = await serveDemo('approval', {args: ['--approver', 'human/test/slow']});
	await hostPerson(nc, 'eager', (_envelope, stream) => stream.send('yes'));
	await hostPerson(nc, 'slow', (_envelope, stream) => {
		void demo.interrupt();
		return once(stream.signal, 'abort');
	});
	expect((await talk(nc, agent, 'deploy')).error).toMatchObject({code: 500});
	expect(await demo.exited).toBe(0);
	expect(demo.output()).not.toContain('Pretending');
});
