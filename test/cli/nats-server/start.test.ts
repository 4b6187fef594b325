import {spawn} from 'node:child_process';
import {once} from 'node:events';
import {readdirSync} from 'node:fs';
import path from 'node:path';
import {connect} from '@nats-io/transport-node';
import {build} from 'esbuild';
import {expect, test} from 'vitest';
import {startNatsServer} from '../../../source/cli/nats-server/start.js';
import {afterTest, temporaryFolder} from '../../support/cleanup.js';
import {startProxy, startServer} from '../../support/nats.js';
import {isRunning} from '../../support/processes.js';

/** A program that starts a server and survives Ctrl+C, in a process group of its own. */
async function startParent() {
	const outfile = path.join(temporaryFolder(), 'parent.mjs');
	const contents = `
		import {startNatsServer} from './source/cli/nats-server/start.js';
		process.on('SIGINT', () => console.log('interrupted'));
		const binary = process.env.AGENT_CONSOLE_NATS_SERVER;
		console.log(JSON.stringify(await startNatsServer({binary, config: 'max_payload: 2048'})));`;
	await build({stdin: {contents, resolveDir: '.'}, bundle: true, platform: 'node', format: 'esm', outfile});
	const folder = temporaryFolder();
	const parent = spawn(process.execPath, [outfile], {detached: true, env: {...process.env, TMPDIR: folder}});
	afterTest(() => void parent.kill('SIGKILL'));
	const [line] = await once(parent.stdout, 'data');
	return {parent, folder, server: JSON.parse(line) as {pid: number; url: string}};
}

test('serves its configuration on loopback, and restarts on the same port', async () => {
	const server = await startServer('max_payload: 2048');
	const first = server.pid;
	await server.restart();
	expect(isRunning(first)).toBe(false);
	const nc = await connect({servers: server.url});
	expect(nc.info).toMatchObject({host: '127.0.0.1', max_payload: 2048});
	await nc.close();
	await server.stop();
	expect(isRunning(server.pid)).toBe(false);
});

test('says why it could not start', async () => {
	await expect(startServer('no_such_setting: 1')).rejects.toThrow(/no_such_setting/);
	await expect(startServer('', {port: (await startServer()).port})).rejects.toThrow(/in use/);
	await expect(startNatsServer({binary: path.join(temporaryFolder(), 'none')})).rejects.toThrow(/Could not start/);
});

test('outlives Ctrl+C, and leaves nothing behind after kill -9', async () => {
	const {parent, folder, server} = await startParent();
	expect(readdirSync(folder)).toEqual([]);
	process.kill(-Number(parent.pid), 'SIGINT');
	await once(parent.stdout, 'data');
	await (await connect({servers: server.url})).close();
	parent.kill('SIGKILL');
	await expect.poll(() => isRunning(server.pid)).toBe(false);
});

test('the test proxy stalls, cuts and mends one link', async () => {
	const proxy = await startProxy((await startServer()).port);
	const nc = await connect({servers: proxy.url, reconnect: false});
	proxy.freeze();
	await expect(nc.request('nobody', '', {timeout: 100})).rejects.toThrow(/timeout/i);
	proxy.mend();
	await nc.flush();
	proxy.cut();
	await nc.closed();
	await expect(connect({servers: proxy.url, timeout: 500})).rejects.toThrow();
	proxy.mend();
	await (await connect({servers: proxy.url})).close();
});
