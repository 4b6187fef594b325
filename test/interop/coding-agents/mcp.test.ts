import {expect, test} from 'vitest';
import {mockAgent} from '../../support/mock-agent.js';
import {startServer} from '../../support/nats.js';
import {cliPath} from '../../support/pty.js';
import {agentNames, codingAgents, tool} from './support/index.js';

async function withBus(onRequest) {
	const server = await startServer();
	const mock = await mockAgent(server, {onRequest});
	return {mock, ...(await codingAgents({mcpServers: {bus: [process.execPath, cliPath, 'mcp', '-s', server.url]}}))};
}

test.each(agentNames)('%s finds an agent, prompts it, and passes on our longest result uncut', async name => {
	const replies = ['It is sunny.', 'The forecast is long. '.repeat(5000)];
	const {model, run, mock} = await withBus(request => request.end(replies.shift()));
	// Gemini CLI adds this argument to every tool's schema, and passes it on.
	const added = name === 'gemini' ? {wait_for_previous: true} : {};
	const ask =
		(prompt: string) =>
		({results: [found]}) =>
			tool('prompt_agent', {address: /agents\.prompt[\w.]+/.exec(found)?.[0], prompt, ...added});
	model.on('Ask the bus', tool('discover_agents', added), ask('Today?'), ask('This year?'), 'Asked.');
	expect(await run(name, 'Ask the bus')).toMatchObject({code: 0, stdout: expect.stringContaining('Asked.')});
	expect(mock.prompts()).toEqual(['Today?', 'This year?']);

	const [, short, long] = model.requests.at(-1).results;
	expect(short).toContain('It is sunny.');
	const shown = Number(/the first (\d+) of 110000 characters/.exec(long)?.[1]);
	expect(shown).toBeGreaterThan(30_000);
	expect(long.includes('The forecast is long. '.repeat(5000).slice(0, shown)), 'the client cut nothing').toBe(true);
});

test('where Codex closes a form by itself, the model is not told that the user did', async () => {
	const {model, run, mock} = await withBus(request => request.query('Drop the table?'));
	model.on('Ask the bus', tool('prompt_agent', {address: mock.address, prompt: 'Tidy up'}));
	expect((await run('codex', 'Ask the bus')).stdout).toContain('or by the client without showing it');
	expect(mock.answers).toEqual([]);
});
