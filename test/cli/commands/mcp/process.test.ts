import {once} from 'node:events';
import {expect, test} from 'vitest';
import {afterTest} from '../../../support/cleanup.js';
import {cliOn, jsonLines} from '../../../support/cli.js';
import {mockAgent} from '../../../support/mock-agent.js';
import {startProxy, startServer} from '../../../support/nats.js';
import {reservePort} from '../../../support/ports.js';
import {temporaryFile} from '../../../support/secure-servers.js';
import {until} from '../../../support/wait.js';
import {assistantOn, refusal} from './support.js';

const line = (message: object) => `${JSON.stringify({jsonrpc: '2.0', ...message})}\n`;
const hello = {protocolVersion: '2025-06-18', capabilities: {}, clientInfo: {name: 'test', version: '1'}};

test('stdout carries only MCP, and a closed stdin ends it with a call open', async () => {
	const server = await startServer();
	const mock = await mockAgent(server);
	const {child, exited} = cliOn(server).spawn(['mcp']);
	const params = {name: 'prompt_agent', arguments: {address: mock.address, prompt: 'hi'}};
	child.stdin.write(`${line({id: 1, method: 'initialize', params: hello})}not JSON\n`);
	child.stdin.write(line({method: 'notifications/initialized'}) + line({id: 2, method: 'tools/call', params}));
	await mock.nextRequest();
	child.stdin.end();
	const {code, stdout} = await exited;
	expect([code, jsonLines(stdout)]).toMatchObject([0, [{jsonrpc: '2.0', id: 1}]]);
});

/** A client that asks for `count` long results and reads none, and then prompts an agent. */
async function deafClient(count: number) {
	const server = await startServer();
	const mock = await mockAgent(server);
	const {child, stderr} = cliOn(server).spawn(['mcp']);
	const exit = once(child, 'exit');
	child.stdout.pause();
	afterTest(() => child.stdout.destroy());
	const params = {name: 'prompt_agent', arguments: {address: mock.address, prompt: 'hi'}};
	child.stdin.write(
		line({id: 'hello', method: 'initialize', params: hello}) + line({method: 'notifications/initialized'}),
	);
	// An answer repeats its request's ID.
	for (let id = 0; id < count; id++) child.stdin.write(line({id: String(id).padEnd(100_000), method: 'ping'}));
	child.stdin.write(line({id: 'last', method: 'tools/call', params}));
	return {child, exit, stderr, mock};
}

test.each([
	['the end of stdin', child => child.stdin.end(), [0, null]],
	['SIGTERM', child => child.kill('SIGTERM'), [null, 'SIGTERM']],
])('%s ends it although the client reads nothing', async (_name, end, expected) => {
	const {child, exit, mock} = await deafClient(20);
	await mock.nextRequest();
	end(child);
	expect(await exit).toEqual(expected);
});

test('unread results do not pile up without limit', async () => {
	const {exit, stderr, mock} = await deafClient(200);
	expect(await exit).toEqual([4, null]);
	await until(() => stderr().includes('16 MiB of results unread'));
	expect(mock.requests).toEqual([]);
});

test('with no server, an empty stdin exits 0, and a bad flag exits 2', async () => {
	const {run} = cliOn({url: `127.0.0.1:${await reservePort()}`});
	expect(await run(['mcp'])).toMatchObject({code: 0, stdout: ''});
	for (const flag of ['--root', '--nkey', '--max-wait', '--trusted-keys']) {
		expect(await run(['mcp', flag, temporaryFile('wrong')])).toMatchObject({code: 2, stdout: ''});
	}
});

test('a server that is absent at the start is named in results, until it is there', async () => {
	const port = await reservePort();
	const {use} = await assistantOn({url: `127.0.0.1:${port}`});
	expect(await use('discover_agents')).toEqual(refusal(String(port)));
	expect(await use('prompt_agent', {address: 'a/b/c', prompt: 'hi'})).toEqual(refusal('Not connected'));
	await mockAgent(await startServer(undefined, {port}));
	await until(async () => (await use('discover_agents')).agents?.length === 1);
});

test('an outage shows in results, never passes a cut reply as whole, and ends', async () => {
	const server = await startServer();
	const [mock, proxy] = [await mockAgent(server), await startProxy(server.port)];
	const {use} = await assistantOn(proxy);
	const ask = () => use('prompt_agent', {address: mock.address, prompt: 'hi', wait: false});
	const call_ids = [(await ask()).call_id];
	const request = await mock.nextRequest();
	proxy.cut();
	await until(async () => (await use('wait_agent', {call_ids, timeout_ms: 0})).connection?.includes('Not connected'));
	expect(await ask()).toEqual(refusal('Nothing was sent'));
	request.text('lost');
	await mock.nc.flush();

	proxy.mend();
	await until(async () => (await use('discover_agents')).agents?.length === 1);
	request.end('the rest');
	expect(await use('wait_agent', {call_ids})).toMatchObject({state: 'failed', partial_reply: 'the rest'});
	expect(await ask()).toMatchObject({state: 'running'});
});
