import {readFileSync} from 'node:fs';
import path from 'node:path';
import {setFlagsFromString} from 'node:v8';
import {Script} from 'node:vm';
import esbuild from 'esbuild';
import {compiledFileOf} from './loader.cjs';

const shebang = '#!/usr/bin/env node\n';

/** Compiles every function. Left to itself, V8 would put off all but the outermost. */
function compile(code, filename) {
	setFlagsFromString('--no-lazy');
	const script = new Script(code, {filename});
	// V8 accepts compiled code only under the flags that it was saved with.
	setFlagsFromString('--lazy');
	return script.createCachedData();
}

async function filesOf(chunk) {
	const {code} = await esbuild.transform(chunk.text, {
		format: 'cjs',
		target: 'node20.19',
		supported: {'dynamic-import': false},
		define: {'import.meta': 'importMeta'},
		banner: "(function (module, require, importMeta) {'use strict';",
		footer: '})',
	});
	return [
		{path: compiledFileOf(chunk.path), contents: compile(code, path.basename(chunk.path))},
		{path: chunk.path, contents: code},
	];
}

/** Turns the program's modules into the chunks that loader.cjs runs, and adds the files that start it. */
export async function precompile({outputFiles}, outdir) {
	const first = outputFiles.map(file => path.basename(file.path)).find(name => name.startsWith('bin-'));
	const script = name => readFileSync(new URL(name, import.meta.url), 'utf8');
	const start = `loadChunk(path.join(__dirname, 'chunks', '${first}'));\n`;
	return [
		...(await Promise.all(outputFiles.map(filesOf))).flat(),
		// The installed command is CommonJS, which spares Node 5 ms for setting up its loader of modules.
		{path: path.join(outdir, 'cli.cjs'), contents: shebang + script('loader.cjs') + start},
		{path: path.join(outdir, 'cli.js'), contents: `${shebang}import './cli.cjs';\n`},
		{path: path.join(outdir, 'blocking-stderr.cjs'), contents: script('blocking-stderr.cjs')},
	];
}
