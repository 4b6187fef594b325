import {mkdirSync, mkdtempSync} from 'node:fs';
import {rm} from 'node:fs/promises';
import {tmpdir} from 'node:os';
import path from 'node:path';
import {pathToFileURL} from 'node:url';
import esbuild from 'esbuild';
import {build} from '../../scripts/build.js';
import {root} from '../../scripts/root.js';

/** Node cannot import source/ as it is, so the parts of the benchmark that need it are bundled. */
const bundleHelpers = outdir =>
	esbuild.build({
		absWorkingDir: root,
		entryPoints: {
			fleet: 'bench/load/main.js',
			consumer: 'bench/load/consumer.js',
			find: 'source/cli/nats-server/find.ts',
			start: 'source/cli/nats-server/start.ts',
		},
		outdir,
		outExtension: {'.js': '.mjs'},
		bundle: true,
		format: 'esm',
		platform: 'node',
		banner: {
			js: "import {createRequire as requireFrom} from 'node:module'; const require = requireFrom(import.meta.url);",
		},
	});

/**
 * Builds everything into a temporary folder, which stays only if it is to hold profiles. `program` is the `cli.cjs` of an
 * installed package, to measure in place of that build.
 */
export async function openWorkspace(defer, {profile, program}) {
	const folder = mkdtempSync(path.join(tmpdir(), 'agent-console-bench-'));
	const inside = (...names) => path.join(folder, ...names);
	// A process that is exiting may still write its compile cache, and only this `rm` lists a folder again as it retries.
	defer(() => rm(profile ? inside('scratch') : folder, {recursive: true, force: true, maxRetries: 3}));
	mkdirSync(inside('scratch'));
	await Promise.all([
		build({outdir: inside('build')}),
		build({outdir: inside('scratch', 'stock'), stockInk: true}),
		bundleHelpers(inside('scratch')),
	]);

	const helper = name => inside('scratch', `${name}.mjs`);
	const {findNatsServer} = await import(pathToFileURL(helper('find')));
	const {startNatsServer} = await import(pathToFileURL(helper('start')));
	const binary = await findNatsServer({minVersion: '2.9', say: console.error});
	const starter = program ? path.resolve(program) : inside('build', 'cli.cjs');
	let profiles = 0;

	const nodeFlags = label =>
		profile ? ['--cpu-prof', `--cpu-prof-dir=${folder}`, `--cpu-prof-name=${label}-${++profiles}.cpuprofile`] : [];

	return {
		folder,
		helper,
		serverBinary: binary,
		nodeFlags,
		libraryUrl: pathToFileURL(inside('build', 'index.js')).href,
		startServer: config => startNatsServer({binary, config}),
		/** Node's arguments for running the program. `label` names its profile. */
		program: (label, {stockInk = false} = {}) =>
			stockInk ? [inside('scratch', 'stock', 'cli.cjs')] : [...nodeFlags(label), starter],
		/** A new home and nothing inherited: no contexts, and no NODE_EXTRA_CA_CERTS to pad the baseline's start. */
		freshEnv: () => ({
			PATH: process.env.PATH,
			HOME: mkdtempSync(inside('scratch', 'home-')),
			// A user's compile cache lasts from one start to the next.
			XDG_CACHE_HOME: inside('scratch', 'cache'),
			TERM: 'xterm-256color',
			LANG: 'C.UTF-8',
		}),
	};
}
