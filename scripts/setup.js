// Takes a bare clone to a built one, so it imports no package until they are installed.
// Its arguments go to build.js, and `--no-build` stops after installing.
import {spawnSync} from 'node:child_process';
import {manifestOf, root} from './root.js';

function isInstalled([name, version]) {
	try {
		return manifestOf(`node_modules/${name}`).version === version;
	} catch {
		return false;
	}
}

/** Output goes to standard error, since `npm pack` prints its result on standard output. */
function run(command, args) {
	const shell = process.platform === 'win32' && command === 'npm';
	const {status, error} = spawnSync(command, args, {cwd: root, stdio: ['ignore', 2, 2], shell});
	if (error) throw error;
	if (status !== 0) process.exit(status ?? 1);
}

if (!Object.entries(manifestOf('.').devDependencies).every(isInstalled)) {
	console.error('Installing dependencies');
	// During `npm install --global` from git, npm's inherited settings would install them somewhere else.
	const here = ['--global=false', '--prefix', root, '--include=dev', '--dry-run=false'];
	run('npm', ['ci', ...here, '--ignore-scripts', '--no-audit', '--no-fund', '--loglevel=error']);
}

const args = process.argv.slice(2);
if (!args.includes('--no-build')) run(process.execPath, ['scripts/build.js', ...args]);
