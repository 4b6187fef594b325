import {spawn, spawnSync} from 'node:child_process';
import {once} from 'node:events';
import {readFileSync} from 'node:fs';
import {expect, test} from 'vitest';
import {afterTest, temporaryFolder} from '../../support/cleanup.js';
import {cliOn} from '../../support/cli.js';
import {startServer} from '../../support/nats.js';
import {cliPath} from '../../support/pty.js';
import {eventually, until} from '../../support/wait.js';

const container = ['--map-root-user', '--pid', '--kill-child', '--mount-proc'];
const hasContainers = spawnSync('unshare', [...container, 'true']).status === 0;

test.skipIf(!hasContainers)("as a container's first process, serve leaves no zombies and stops cleanly", async () => {
	const server = await startServer();
	const program = `sleep 60 >/dev/null & (true &); grep -l '^State:.Z' /proc/*/status 2>/dev/null | wc -l`;
	const serve = ['serve', '-s', server.url, '--allow-anyone', '--description', "it's private", '--', 'sh', '-c'];
	const host = spawn('unshare', [...container, process.execPath, cliPath, ...serve, `sleep 0.05; eval "$(cat)"`], {
		env: {PATH: process.env.PATH, HOME: temporaryFolder()},
	});
	afterTest(() => host.kill('SIGKILL'));
	let log = '';
	host.stderr.on('data', text => (log += text));
	await until(() => log.includes('Serving'));

	const ask = async (text: string) => (await cliOn(server).run(['prompt', 'sh', text])).stdout.trim();
	for (let run = 0; run < 2; run++) await ask(program);
	await eventually(async () => expect(await ask(program.replace(/.*\); /, ''))).toBe('0'));
	expect(await ask(`cat /proc/[0-9]*/cmdline | grep -c 'privat[e]'`)).toBe('0');

	process.kill(Number(readFileSync(`/proc/${host.pid}/task/${host.pid}/children`, 'utf8')), 'SIGTERM');
	expect(await once(host, 'exit')).toEqual([143, null]);
});
