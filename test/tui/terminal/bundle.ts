import {randomUUID} from 'node:crypto';
import {mkdtemp, rm} from 'node:fs/promises';
import {tmpdir} from 'node:os';
import {join} from 'node:path';
import {fileURLToPath} from 'node:url';
import {build, type Plugin} from 'esbuild';
import {afterAll} from 'vitest';

const folder = await mkdtemp(join(tmpdir(), 'agent-console-fixture-'));
afterAll(() => rm(folder, {recursive: true}));

/** Bundles a fixture the way the program is bundled, and returns the file. */
export async function bundle(fixture: string, plugins: Plugin[]): Promise<string> {
	const outfile = join(folder, `${randomUUID()}.mjs`);
	await build({
		entryPoints: [fileURLToPath(new URL(`fixtures/${fixture}`, import.meta.url))],
		outfile,
		plugins,
		bundle: true,
		format: 'esm',
		platform: 'node',
		jsx: 'automatic',
		logLevel: 'silent',
		external: ['./devtools.js'],
		define: {'process.env.NODE_ENV': '"production"'},
		banner: {js: "import {createRequire} from 'node:module'; const require = createRequire(import.meta.url);"},
	});
	return outfile;
}
