import {expect, test} from 'vitest';
import {newConversationName} from '../../../../source/library/index.js';
import {cliOn} from '../../../support/cli.js';
import {mockAgent} from '../../../support/mock-agent.js';
import {startServer} from '../../../support/nats.js';
import {assistantOn, refusal} from '../mcp/support.js';
import {servingAgent} from '../serve/coding-agents/support.js';

const count = 'session.memory.count = (session.memory.count ?? 0) + 1; say(session.memory.count)';

test('prompt and prompt_agent go on with the conversation that they name', async () => {
	const {server, agent} = await servingAgent();
	const conversation = newConversationName();
	const prompt = async (...flags) =>
		(await cliOn(server).run(['prompt', agent.address, count, ...flags])).stdout.trim();
	expect(await prompt('--conversation', conversation)).toBe('1');
	expect(await prompt()).toBe('1');
	expect(await prompt('--conversation', conversation)).toBe('2');

	const {use} = await assistantOn(server);
	expect((await use('discover_agents')).agents).toMatchObject([{keeps_conversations: true}]);
	const ask = conversation => use('prompt_agent', {address: agent.address, prompt: count, conversation});
	expect(await ask(conversation)).toMatchObject({reply: '3'});
	expect(await ask('review')).toEqual(refusal('Use a random name of 22 characters or more'));
	expect(await ask('two words'.repeat(3))).toEqual(refusal('1 to 64 letters'));
});

test('a conversation is not named to an agent that would ignore it', async () => {
	const server = await startServer();
	const {address} = await mockAgent(server);
	const {code, stderr} = await cliOn(server).run(['prompt', address, 'hello', '--conversation', newConversationName()]);
	expect([code, stderr]).toEqual([2, expect.stringContaining('does not keep conversations by name')]);
});
