import {execFileSync} from 'node:child_process';
import {readFileSync} from 'node:fs';
import path from 'node:path';
import {expect, test} from 'vitest';
import {cliOn} from '../support/cli.js';
import {startServer} from '../support/nats.js';
import {reservePort} from '../support/ports.js';
import {cliPath, runCli} from '../support/pty.js';
import {newUser, startLimitedServer, startNkeyServer} from '../support/secure-servers.js';

const nowhere = async () => ['-s', `127.0.0.1:${await reservePort()}`];

test('help and version', async () => {
	const [whole, one, version] = await Promise.all(
		[['-h'], ['help', 'prompt'], ['--version']].map(args => runCli(args)),
	);
	expect(whole).toMatchObject({code: 0, stdout: expect.stringContaining('whoami')});
	expect(one).toMatchObject({code: 0, stdout: expect.stringContaining('--idle-timeout')});
	expect(version?.stdout).toMatch(/^\d+\.\d+\.\d+\n$/);
});

test('without a terminal, the interactive commands point at the others', async () => {
	const server = await nowhere();
	for (const result of await Promise.all([server, ['host', ...server], ['demo']].map(args => runCli(args)))) {
		expect(result).toMatchObject({code: 2, stdout: '', stderr: expect.stringContaining('list, watch, prompt')});
	}
});

test('bad usage and files exit 2 before connecting, in one line that hides seeds', async () => {
	const [server, {seed}] = [await nowhere(), newUser()];
	const lines = [[], [' ', 'x'], ['a', ''], ['a', 'x', '--expect', ' '], ['a', 'x', '--idle-timeout', '0']];
	const results = [...lines, ['a', '-', '--no-stdin'], ['a', 'x', '--attach', seed]].map(args =>
		runCli(['prompt', ...server, ...args]),
	);
	for (const {code, stderr} of await Promise.all(results)) {
		expect([code, stderr]).toEqual([2, expect.stringMatching(/^agent-console: .*\n$/)]);
		expect(stderr).not.toContain(seed);
	}
});

test('with no server, each script command exits 3 and points at the demo', async () => {
	const server = await nowhere();
	const lines = [['list'], ['watch'], ['whoami'], ['prompt', 'a', 'b']];
	for (const result of await Promise.all(lines.map(args => runCli([...args, ...server])))) {
		expect(result).toMatchObject({code: 3, stdout: '', stderr: expect.stringContaining('agent-console demo')});
	}
});

const firstChunk = path.join(cliPath, '../program.mjs');

/** The text of a bundled file, of the chunks that it imports, and of those that it loads for these commands. */
function loadedBy(file: string, commands: string, loaded = new Map<string, string>()) {
	if (loaded.has(file)) return '';
	const text = readFileSync(file, 'utf8');
	loaded.set(file, text);
	const imports = new RegExp(
		String.raw`(?:from |import )"(\.[^"]+-\w{8}\.m?js)"|import\("(\./(?:chunks/)?(?:${commands})-[^"]+)"`,
		'g',
	);
	const chunks = [...text.matchAll(imports)].map(([, eager, lazy]) => path.resolve(path.dirname(file), eager ?? lazy));
	return text + chunks.map(chunk => loadedBy(chunk, commands, loaded)).join('');
}

test('only the console loads React', () => {
	const hasReact = (text: string) => text.includes('react.transitional.element');
	const scripts = loadedBy(firstChunk, 'main|list|watch|prompt|whoami');
	const library = loadedBy(path.join(path.dirname(cliPath), 'index.js'), 'none');
	expect([scripts.includes('runPrompt = '), library.includes('A service starts once')]).toEqual([true, true]);
	expect([scripts, library, loadedBy(firstChunk, 'main|console')].map(hasReact)).toEqual([false, false, true]);
});

test('only mcp loads the MCP SDK', () => {
	const loads = (commands: string) => loadedBy(firstChunk, `main|${commands}`).includes('notifications/initialized');
	expect(['list|watch|prompt|confirm|serve|console', 'mcp'].map(loads)).toEqual([false, true]);
});

test("meow's reader of package.json stays out of the bundle", () => {
	const start = loadedBy(firstChunk, 'main');
	expect([
		start.includes('can only be set once'),
		/spdx-correct|validateLicense|normalize-package/.test(start),
	]).toEqual([true, false]);
});

test('a password leaves the process list', async () => {
	const {server, asLimited} = await startLimitedServer('');
	const watch = cliOn(server).spawn(['watch', ...asLimited]);
	await expect.poll(watch.stderr).toContain('Still watching');
	const shown = execFileSync('ps', ['-o', 'args=', '-p', String(watch.child.pid)], {encoding: 'utf8'});
	expect(shown.trim()).toBe('agent-console');
});

test('whoami says who signs, or why not', async () => {
	const {url, alice} = await startNkeyServer({account: 'OPS'});
	const open = cliOn(await startServer());
	const [signed, unsigned, required, refused] = await Promise.all([
		runCli(['whoami', '-s', url, '--nkey', alice.nkey, '--json']),
		open.run(['whoami']),
		open.run(['whoami', '--sender-identity', 'signed']),
		runCli(['whoami', '-s', url]),
	]);
	expect(JSON.parse(signed.stdout)).toMatchObject({tls: false, signs: true, agentId: `OPS.${alice.user}`});
	expect(unsigned).toMatchObject({code: 0, stdout: expect.stringMatching(/no \(no seed\)\nRemedy .*--nkey/)});
	expect(required.code).toBe(2);
	expect(refused).toMatchObject({code: 3, stderr: expect.not.stringContaining('demo')});
});
