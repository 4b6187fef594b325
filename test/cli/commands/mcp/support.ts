import {Client} from '@modelcontextprotocol/client';
import {StdioClientTransport} from '@modelcontextprotocol/client/stdio';
import {expect} from 'vitest';
import {afterTest, temporaryFolder} from '../../../support/cleanup.js';
import {mockAgent} from '../../../support/mock-agent.js';
import {startServer} from '../../../support/nats.js';
import {cliPath} from '../../../support/pty.js';
import {until} from '../../../support/wait.js';

/** MCP before and since 2026-07-28, which ask a person in different ways. */
export const eras = ['legacy', 'modern'];

/** The official client, on the built program. With `hasForms`, the test plays the person who fills them in. */
export async function assistantOn(
	server: {url: string},
	{flags = [], env = {}, era = 'legacy', hasForms = false} = {},
) {
	const client = new Client(
		{name: 'test', version: '1.0.0'},
		{
			capabilities: hasForms ? {elicitation: {}} : {},
			versionNegotiation: {mode: era === 'legacy' ? era : {pin: '2026-07-28'}},
		},
	);
	const forms = [];
	if (hasForms) {
		client.setRequestHandler(
			'elicitation/create',
			({params}, {mcpReq: {signal}}) => new Promise(reply => forms.push({...params, signal, reply})),
		);
	}

	const args = [cliPath, 'mcp', '-s', server.url, ...flags];
	const transport = new StdioClientTransport({
		command: process.execPath,
		args,
		env: {HOME: temporaryFolder(), ...env},
		stderr: 'ignore',
	});
	afterTest(() => client.close());
	await client.connect(transport);
	return {
		client,
		forms,
		form: (index = 0) => until(() => forms[index]),
		async use(name: string, given = {}, options = {}) {
			const {content, isError = false} = await client.callTool({name, arguments: given}, options);
			expect(Buffer.byteLength(content[0].text), 'a result fits any client').toBeLessThanOrEqual(38_000);
			const result = JSON.parse(content[0].text);
			expect(isError, 'only a refusal is an error').toBe(Object.keys(result).join() === 'error');
			return result;
		},
	};
}

/** A server, a mock agent, and an assistant whose `ask` prompts that agent. */
export async function withAgent(options = {}) {
	const server = await startServer();
	const mock = await mockAgent(server);
	const assistant = await assistantOn(server, options);
	const ask = (given = {}, callOptions = {}) =>
		assistant.use('prompt_agent', {address: mock.promptSubject, prompt: 'hello', ...given}, callOptions);
	return {server, mock, ask, ...assistant};
}

export const accept = (answer: string) => ({action: 'accept', content: {answer}});

export const refusal = (words: string) => ({error: expect.stringContaining(words)});
