import {relative, sep} from 'node:path';
import {root} from './root.js';

/** The steps of a start: passing over a hook's event, reading the arguments, and `prompt`. Any may be the last. */
const steps = ['source/cli/commands/hook/pass-over.ts', 'source/cli/main.ts', 'source/cli/commands/prompt.ts'];

const stepsBefore = file => (steps.includes(file) ? steps.slice(0, steps.indexOf(file)) : steps);

/**
 * esbuild makes a chunk for each set of commands that share some code, and Node takes a millisecond to load each.
 * With this plugin, all that is loaded on demand imports the steps before it, so that each step is one chunk.
 */
export const fewChunks = {
	name: 'few-chunks',
	setup(build) {
		build.onResolve({filter: /^\./}, async ({kind, path, importer, resolveDir}) => {
			if (kind !== 'dynamic-import' || relative(root, importer).includes('node_modules')) return undefined;
			const found = await build.resolve(path, {kind: 'import-statement', resolveDir});
			return {path: relative(root, found.path).replaceAll(sep, '/'), namespace: 'on-demand', errors: found.errors};
		});
		build.onLoad({filter: /./, namespace: 'on-demand'}, ({path}) => ({
			resolveDir: root,
			contents: [
				...stepsBefore(path).map(file => `import ${JSON.stringify(`./${file}`)};`),
				`export * from ${JSON.stringify(`./${path}`)};`,
			].join('\n'),
		}));
	},
};
