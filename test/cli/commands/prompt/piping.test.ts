import {spawn} from 'node:child_process';
import {createHash} from 'node:crypto';
import {once} from 'node:events';
import {existsSync, readFileSync} from 'node:fs';
import {expect, test} from 'vitest';
import {afterTest} from '../../../support/cleanup.js';
import {cliOn} from '../../../support/cli.js';
import {mockAgent} from '../../../support/mock-agent.js';
import {startServer} from '../../../support/nats.js';
import {cliPath, startConsole} from '../../../support/pty.js';
import {temporaryFile} from '../../../support/secure-servers.js';
import {until} from '../../../support/wait.js';

async function setUp() {
	const server = await startServer();
	const agent = await mockAgent(server, {onRequest: request => request.end('done')});
	/** Runs a shell line in which `ask` is the prompt command. */
	const shell = line => {
		const ask = `ask() { "${process.execPath}" "${cliPath}" -s ${server.url} prompt ${agent.address} "$@"; }`;
		return startConsole({command: ['/bin/sh', '-c', `${ask}; ${line}`]});
	};

	return {server, agent, shell};
}

test.concurrent.each([
	['echo diff | ask Review', ['Review\n\ndiff']],
	['echo diff | ask -', ['diff']],
	['ask Review < FILE', ['Review\n\none\ntwo']],
	['true | ask Review', ['Review']],
	['ask Review < /dev/null', ['Review']],
	['while read -r line; do ask "$line" --no-stdin; done < FILE', ['one', 'two']],
])('%s', async (line, prompts) => {
	const {agent, shell} = await setUp();
	await shell(line.replace('FILE', temporaryFile('one\ntwo\n'))).exited;
	expect(agent.prompts()).toEqual(prompts);
});

test.concurrent('a slow pipe is read to its end, with a word on stderr', async () => {
	const {agent, shell} = await setUp();
	const ui = shell('head -n 1 | ask Review');
	await ui.waitFor('Waiting for the end of stdin');
	ui.write('late\r');
	await ui.exited;
	expect(agent.prompts()).toEqual(['Review\n\nlate']);
});

test.concurrent('a socket is read if it has input, and not waited for if it is idle', async () => {
	const {server, agent} = await setUp();
	const args = ['prompt', agent.address, 'Review'];
	await cliOn(server).run(args, {input: 'diff'});
	await cliOn(server).spawn(args).exited;
	expect(agent.prompts()).toEqual(['Review\n\ndiff', 'Review']);
});

test.skipIf(!existsSync('/proc/self/status'))(
	'a 200 MB reply waits for a paused reader outside memory, and arrives exactly',
	async () => {
		const server = await startServer();
		const agent = await mockAgent(server);
		const child = spawn(process.execPath, [cliPath, '-s', server.url, '--no-context', 'prompt', agent.address, 'go']);
		afterTest(() => child.kill('SIGKILL'));
		const request = await agent.nextRequest();
		let notes = '';
		child.stderr.on('data', text => {
			notes += text;
		});
		const [sent, received] = [createHash('sha256'), createHash('sha256')];
		for (let number = 1; number <= 400; number++) {
			const text = `é${number}`.padEnd(500_000, '.');
			sent.update(text);
			request.text(text);
			if (number % 20 > 0) continue;
			// Keeps pace with the program, so that the server never takes it for a slow consumer.
			request.status(`chunk ${number}.`);
			await until(() => notes.includes(`chunk ${number}.`));
		}

		const peakKb = Number(/VmHWM:\s+(\d+)/.exec(readFileSync(`/proc/${child.pid}/status`, 'utf8'))[1]);
		request.end();
		child.stdout.on('data', bytes => received.update(bytes));
		expect(await once(child, 'close')).toEqual([0, null]);
		expect(received.digest('hex')).toBe(sent.digest('hex'));
		expect(peakKb).toBeLessThan(200_000);
	},
);
