import {expect, test} from 'vitest';
import {mockAgent} from '../../support/mock-agent.js';
import {startServer} from '../../support/nats.js';
import {cliPath} from '../../support/pty.js';
import {agentNames, codingAgents, tool} from './support/index.js';

test.each(agentNames)('%s finds an agent through mcp, and prompts it', async name => {
	const server = await startServer();
	const mock = await mockAgent(server, {onRequest: request => request.end('It is sunny.')});
	const {model, run} = await codingAgents({mcpServers: {bus: [process.execPath, cliPath, 'mcp', '-s', server.url]}});
	// Gemini CLI adds this argument to every tool's schema, and passes it on.
	const added = name === 'gemini' ? {wait_for_previous: true} : {};
	model.on('Ask the bus', tool('discover_agents', added), ({results}) =>
		tool('prompt_agent', {address: /agents\.prompt[\w.]+/.exec(results[0])?.[0], prompt: 'Weather?', ...added}),
	);
	expect(await run(name, 'Ask the bus')).toMatchObject({code: 0, stdout: expect.stringContaining('It is sunny.')});
	expect(mock.prompts()).toEqual(['Weather?']);
});
