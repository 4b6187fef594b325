// Packs the checkout, then uses the tarball as a stranger would. With --git, it installs the last commit too.
import assert from 'node:assert/strict';
import {execFileSync} from 'node:child_process';
import {chmodSync, existsSync, mkdirSync, mkdtempSync, readdirSync, rmSync, writeFileSync} from 'node:fs';
import {tmpdir} from 'node:os';
import path from 'node:path';
import {pathToFileURL} from 'node:url';
import {manifestOf, root} from './root.js';
import {tryAsUser} from './try-as-user.js';

const sample = `
import {connect as connectNats} from '@nats-io/transport-node';
import {AgentService, connect} from 'agent-console';

const service = new AgentService({nc: await connectNats(), agent: 'echo', owner: 'me', name: 'one'});
service.onPrompt((envelope, stream) => stream.send(envelope.prompt));
export const open = () => connect();
// @ts-expect-error Fails if the declarations have decayed to any.
new AgentService({nc: 1, agent: 'echo', owner: 'me', name: 'one'});
`;

const folder = mkdtempSync(path.join(tmpdir(), 'agent-console-package-'));
const project = path.join(folder, 'project');
const installed = path.join(project, 'node_modules/agent-console');
const quiet = ['--no-audit', '--no-fund', '--loglevel=error', '--prefer-offline'];
const run = (command, args, cwd = project) => execFileSync(command, args, {cwd, encoding: 'utf8', stdio: 'pipe'});
const showsHelp = (command, ...args) => assert.match(run(command, [...args, '--help']), /agent-console/);

function step(name, check) {
	check();
	console.log(`ok  ${name}`);
}

function checkGlobal(name, source) {
	step(`global install from ${name}`, () => {
		const prefix = mkdtempSync(path.join(folder, 'global-'));
		run('npm', ['install', '--global', '--install-links', '--prefix', prefix, ...quiet, source]);
		showsHelp(path.join(prefix, 'bin/agent-console'));
	});
}

try {
	mkdirSync(project);
	writeFileSync(path.join(project, 'package.json'), '{"type": "module", "private": true}');
	step('pack', () => run('npm', ['pack', '--pack-destination', folder], root));
	const tarball = path.join(
		folder,
		readdirSync(folder).find(name => name.endsWith('.tgz')),
	);

	step('npx', () =>
		showsHelp('npx', '--yes', '--cache', path.join(folder, 'npx'), '--package', tarball, 'agent-console'),
	);
	checkGlobal('the tarball', tarball);
	step('local install', () => {
		run('npm', ['install', '--engine-strict', ...quiet, tarball]);
		showsHelp(path.join(project, 'node_modules/.bin/agent-console'));
		for (const file of ['LICENSE', 'dist/THIRD-PARTY-NOTICES.txt'])
			assert(existsSync(path.join(installed, file)), file);
	});
	chmodSync(folder, 0o755);
	for (const [version, tool] of Object.entries({20: 'node-20', 22: 'node', 24: 'node-24'})) {
		await tryAsUser(path.join(installed, 'dist/cli.cjs'), tool, folder);
		console.log(`ok  the demo on Node ${version}, as a user who is not root`);
	}

	step('the library imports', () => {
		run(process.execPath, ['--input-type=module', '--eval', "import {AgentService, connect} from 'agent-console'"]);
	});
	step('strict tsc, with no @types/node', () => {
		const client = '@nats-io/transport-node';
		const tsc = [path.join(root, 'node_modules/typescript/bin/tsc'), '--strict', '--noEmit', '--module', 'nodenext'];
		writeFileSync(path.join(project, 'alone.ts'), "export * from 'agent-console';");
		run(process.execPath, [...tsc, '--target', 'es2022', 'alone.ts']);

		// The NATS client's own declarations need Node's, so only the sample itself is checked here.
		run('npm', ['install', ...quiet, `${client}@${manifestOf('.').devDependencies[client]}`]);
		writeFileSync(path.join(project, 'sample.ts'), sample);
		run(process.execPath, [...tsc, '--target', 'es2022', '--skipLibCheck', 'sample.ts']);
	});
	if (process.argv.includes('--git')) checkGlobal('git', `git+${pathToFileURL(root)}`);
} catch (error) {
	console.error([error.message, error.stdout].filter(Boolean).join('\n'));
	process.exitCode = 1;
} finally {
	rmSync(folder, {recursive: true, force: true});
}
