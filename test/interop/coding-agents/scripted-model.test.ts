import {readFileSync, writeFileSync} from 'node:fs';
import {createInterface} from 'node:readline';
import {expect, test, vi} from 'vitest';
import {afterTest} from '../../support/cleanup.js';
import {until} from '../../support/wait.js';
import {acpCommands, agentNames, codingAgents, hang, readFile, shell, writeFile} from './support/index.js';

const mayWrite = {
	claude: ['--allowedTools', 'Bash,Write'],
	codex: ['--sandbox', 'workspace-write'],
	gemini: ['--yolo'],
	opencode: [],
};

// Other tests show that a tool did not run, which means nothing unless the model can make it run.
test.each(agentNames)('the scripted model makes %s read, write and run a command', async name => {
	const {model, folder, run} = await codingAgents();
	writeFileSync(`${folder}/in.txt`, 'from a file\n');
	model.on(
		'tidy up',
		['Both at once.', readFile('in.txt'), shell('echo $((6 * 7))th')],
		writeFile('out.txt', 'a\nb\n'),
		'Tidied.',
	);
	expect(await run(name, 'Please tidy up', mayWrite[name])).toMatchObject({
		code: 0,
		stdout: expect.stringContaining('Tidied.'),
	});
	expect(model.requests.at(-1).results.join()).toMatch(/from a file.*42th|42th.*from a file/s);
	expect(readFileSync(`${folder}/out.txt`, 'utf8')).toBe('a\nb\n');
});

test.each(agentNames)('over ACP, the scripted model hangs for %s, and then answers the next prompt', async name => {
	const {model, folder, start} = await codingAgents();
	model.on('Think hard', hang);
	model.on('Greet me', 'Good morning.');
	const {stdin, stdout} = start(acpCommands[name]);
	const received = [];
	createInterface(stdout).on('line', line => received.push(JSON.parse(line)));
	const send = (message: object) => stdin.write(`${JSON.stringify({jsonrpc: '2.0', ...message})}\n`);
	async function request(id: number, method: string, params: object) {
		send({id, method, params});
		const {result, error} = await until(() => received.find(each => each.id === id && !each.method));
		expect(error).toBeUndefined();
		return result;
	}

	await request(1, 'initialize', {protocolVersion: 1, clientCapabilities: {}});
	const {sessionId} = await request(2, 'session/new', {cwd: folder, mcpServers: []});
	const prompt = (id: number, text: string) =>
		request(id, 'session/prompt', {sessionId, prompt: [{type: 'text', text}]});
	const hung = prompt(3, 'Think hard');
	await until(() => model.requests.length > 0);
	send({method: 'session/cancel', params: {sessionId}});
	expect(await hung).toMatchObject({stopReason: 'cancelled'});
	expect(await prompt(4, 'Greet me')).toMatchObject({stopReason: 'end_turn'});
	expect(received.map(({params}) => params?.update?.content?.text)).toContain('Good morning.');
});

test('no agent is set up outside the namespace', async () => {
	vi.stubEnv('AGENT_CONSOLE_CODING_AGENTS', undefined);
	afterTest(vi.unstubAllEnvs);
	await expect(codingAgents()).rejects.toThrow('loopback alone');
});
