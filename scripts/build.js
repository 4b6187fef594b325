// Usage: node scripts/build.js [--quick] [--outdir DIR]
import {
	existsSync,
	mkdirSync,
	readdirSync,
	readFileSync,
	realpathSync,
	renameSync,
	rmSync,
	writeFileSync,
} from 'node:fs';
import path from 'node:path';
import {parseArgs} from 'node:util';
import esbuild from 'esbuild';
import {fewChunks} from './few-chunks.js';
import {inkSwaps} from './ink-swaps.js';
import {notices} from './notices.js';
import {patches} from './patches.js';
import {plainBuiltins} from './plain-builtins.js';
import {root} from './root.js';

// Bundled CommonJS packages call require() for Node's own modules.
const banner = `import {createRequire as createBundleRequire} from 'node:module';
const require = createBundleRequire(import.meta.url);`;

function libraryEntryPoints() {
	const demos = readdirSync(path.join(root, 'demos')).filter(name => name.endsWith('.ts'));
	return [
		{in: 'source/library/index.ts', out: 'index'},
		...demos.map(name => ({in: `demos/${name}`, out: `demos/${path.basename(name, '.ts')}`})),
	];
}

/** Installed hooks name `cli.cjs` or `cli.js`, so both must stay where they are. */
function starters(outdir) {
	const script = name => readFileSync(new URL(name, import.meta.url), 'utf8');
	return [
		{path: path.join(outdir, 'cli.cjs'), contents: script('start.cjs')},
		{path: path.join(outdir, 'cli.js'), contents: "#!/usr/bin/env node\nimport './cli.cjs';\n"},
		{path: path.join(outdir, 'blocking-stderr.cjs'), contents: script('blocking-stderr.cjs')},
	];
}

/** A program that is starting meanwhile sees the old file or the new one, never a part. */
function replace(file, contents) {
	const temporary = `${file}.${process.pid}.tmp`;
	const isProgram = Buffer.from(contents.slice(0, 2)).toString() === '#!';
	mkdirSync(path.dirname(file), {recursive: true});
	writeFileSync(temporary, contents, {mode: isProgram ? 0o755 : 0o644});
	renameSync(temporary, file);
}

function pruneStale(outdir, outputFiles) {
	const current = new Set(outputFiles.map(file => file.path));
	for (const folder of ['chunks', 'demos'].map(name => path.join(outdir, name)).filter(existsSync)) {
		const files = readdirSync(folder).map(name => path.join(folder, name));
		for (const file of files) if (!file.endsWith('.tmp') && !current.has(file)) rmSync(file);
	}
}

/**
 * Bundles the program, the library and the demos. `stockInk` leaves Ink as published, for comparison.
 * Only a `full` build makes the declarations and notices, and deletes what earlier builds left.
 */
export async function build({outdir = path.join(root, 'dist'), stockInk = false, full = false} = {}) {
	const target = path.resolve(outdir);
	const options = {
		absWorkingDir: root,
		outdir: target,
		chunkNames: 'chunks/[name]-[hash]',
		bundle: true,
		splitting: true,
		// Less to parse at each start. Names and lines stay, since Node prints the line of an uncaught error.
		minifySyntax: true,
		format: 'esm',
		platform: 'node',
		target: 'node20.19',
		define: {'process.env.NODE_ENV': '"production"'},
		external: ['./devtools.js'],
		// Its main file is UMD, whose imports a bundler cannot follow.
		alias: {'jsonc-parser': 'jsonc-parser/lib/esm/main.js'},
		banner: {js: banner},
		metafile: true,
		write: false,
	};
	const plugins = [patches, plainBuiltins, fewChunks, ...(stockInk ? [] : [inkSwaps()])];
	const results = await Promise.all([
		esbuild.build({...options, plugins, entryPoints: {program: 'source/cli/bin.ts'}, outExtension: {'.js': '.mjs'}}),
		esbuild.build({...options, entryPoints: libraryEntryPoints()}),
	]);
	const outputFiles = [...results.flatMap(result => result.outputFiles), ...starters(target)];

	// Chunks go first, so that no entry point names one that is not there yet.
	const isChunk = file => Number(path.dirname(file.path) === path.join(target, 'chunks'));
	for (const file of outputFiles.toSorted((a, b) => isChunk(b) - isChunk(a))) replace(file.path, file.contents);
	// Outside the checkout, nothing else tells Node that these files are modules.
	if (!target.startsWith(root + path.sep) && !existsSync(path.join(target, 'package.json'))) {
		replace(path.join(target, 'package.json'), '{"type": "module"}\n');
	}

	if (full) {
		const {declarations} = await import('./declarations.js');
		replace(path.join(target, 'index.d.ts'), declarations());
		replace(path.join(target, 'THIRD-PARTY-NOTICES.txt'), notices(results.map(result => result.metafile)));
		pruneStale(target, outputFiles);
	}
}

if (process.argv[1] && existsSync(process.argv[1]) && realpathSync(process.argv[1]) === import.meta.filename) {
	const {values} = parseArgs({options: {quick: {type: 'boolean'}, outdir: {type: 'string'}}});
	await build({outdir: values.outdir, full: !values.quick}).catch(error => {
		// esbuild has already printed its own errors.
		if (!error.errors) console.error(error);
		process.exitCode = 1;
	});
}
