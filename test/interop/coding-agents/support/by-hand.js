// Runs a command, or a shell, in a scratch workspace whose model does what the prompt spells out.
import {spawn} from 'node:child_process';
import {once} from 'node:events';
import {mkdtempSync, realpathSync, rmSync, symlinkSync} from 'node:fs';
import {tmpdir} from 'node:os';
import path from 'node:path';
import {stopBackground} from '../../../support/background.js';
import {hang, readFile, shell, tool, writeFile} from './model.js';
import {createWorkspace} from './workspace.js';

const root = realpathSync(mkdtempSync(path.join(tmpdir(), 'agent-console-by-hand-')));
const {model, folder, env} = await createWorkspace(root);
model.on(/^say: (.+)/ms, ({match}) => match[1]);
model.on(/^run: (.+)/m, ({match}) => ['I will run that.', shell(match[1], {escalate: true})]);
model.on(/^read: (.+)/m, ({match}) => readFile(match[1]));
model.on(/^write: (\S+) (.+)/ms, ({match}) => writeFile(match[1], `${match[2]}\n`));
model.on(/^tool: (\S+) (.+)/m, ({match}) => tool(match[1], JSON.parse(match[2])));
model.on(/^hang:/m, hang);
console.error(
	'The model follows "say: TEXT", "run: COMMAND", "read: FILE", "write: FILE TEXT", "tool: NAME JSON" and "hang:".',
);

symlinkSync(path.resolve(import.meta.dirname, '../../../../dist/cli.js'), path.join(root, 'agent-console'));
symlinkSync(process.env.AGENT_CONSOLE_NATS_SERVER, path.join(root, 'nats-server'));
const [command, ...args] = process.argv.length > 2 ? process.argv.slice(2) : ['bash', '--norc'];
const child = spawn(command, args, {
	cwd: folder,
	env: {...env, PATH: `${root}:${env.PATH}`, TERM: process.env.TERM},
	stdio: 'inherit',
});
// The terminal sends these to the command too, and the folder is removed once that has ended.
for (const signal of ['SIGINT', 'SIGHUP']) process.on(signal, () => {});
try {
	process.exitCode = (await once(child, 'exit'))[0] ?? 1;
} finally {
	await stopBackground(env);
	model.stop();
	rmSync(root, {recursive: true, force: true, maxRetries: 3});
}
