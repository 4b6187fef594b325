import {existsSync, mkdirSync, readdirSync, readFileSync, rmSync} from 'node:fs';
import {expect, test} from 'vitest';
import {afterTest, temporaryFolder} from '../../../../support/cleanup.js';
import {cliOn} from '../../../../support/cli.js';
import {startServer} from '../../../../support/nats.js';
import {until} from '../../../../support/wait.js';
import {serving} from '../support.js';
import {scriptedAgent, servingAgent} from './support.js';

test('folders whose names an address cannot spell get distinct addresses, and keep their names', async () => {
	const [parent, server] = [temporaryFolder(), await startServer()];
	const agents = [];
	for (const name of ['협업 정리', '설계 정리', 'Büro 2']) {
		mkdirSync(`${parent}/${name}`);
		const options = {server, flags: ['--acp', '--allow-anyone'], cwd: `${parent}/${name}`, env: {HOME: parent}};
		agents.push((await serving(scriptedAgent(), options)).agent);
	}

	expect(agents).toMatchObject([
		{name: expect.stringMatching(/^folder-\w{6}$/), description: expect.stringMatching(/^협업 정리: /)},
		{name: expect.stringMatching(/^folder-\w{6}$/), description: expect.stringMatching(/^설계 정리: /)},
		{name: 'buro-2', metadata: {session: 'buro-2'}},
	]);
});

test('a second serve does not start while the first is suspended, and does once that is killed', async () => {
	const {server, host, folder, home} = await servingAgent({flags: ['--budget', '1']});
	afterTest(() => host.child.kill('SIGKILL'));
	host.child.kill('SIGSTOP');
	const options = {cwd: folder, env: {HOME: home}};
	const second = await cliOn(server).run(['serve', '--acp', '--allow-anyone', '--', ...scriptedAgent()], options);
	expect(second).toMatchObject({code: 2, stderr: expect.stringContaining(`Process ${host.child.pid} already serves`)});
	host.child.kill('SIGKILL');
	await host.exited;
	const {ask} = await serving(scriptedAgent(), {...options, server, flags: ['--acp', '--allow-anyone']});
	expect((await ask('say(1)')).text).toBe('1');
});

test('what was spent while it could not be stored is stored once it can be', async () => {
	const {ask, home} = await servingAgent({flags: ['--budget', '1']});
	const file = `${home}/${readdirSync(home, {recursive: true, encoding: 'utf8'}).find(name => name.endsWith('budget.json'))}`;
	rmSync(file);
	mkdirSync(file);
	await ask('say(1); cost(0.5)');
	rmSync(file, {recursive: true});
	await until(() => existsSync(file));
	expect(JSON.parse(readFileSync(file, 'utf8')).spent).toBe(0.5);
});
