import {relative} from 'node:path';
import {root} from './root.js';

const common = './source/cli/commands/prompt.ts';

/**
 * esbuild makes a chunk for each set of commands that share some code, and Node takes half a millisecond to load each.
 * With this plugin, all that is loaded on demand imports `prompt` too, so that its fifty chunks become one.
 */
export const fewChunks = {
	name: 'few-chunks',
	setup(build) {
		build.onResolve({filter: /^\./}, async ({kind, path, importer, resolveDir}) => {
			// What the entry point loads must stay small: it reads the arguments, or passes over a hook's event.
			if (kind !== 'dynamic-import' || /node_modules|^source.cli.bin\.ts$/.test(relative(root, importer)))
				return undefined;
			const found = await build.resolve(path, {kind: 'import-statement', resolveDir});
			return {path: relative(root, found.path), namespace: 'on-demand', errors: found.errors};
		});
		build.onLoad({filter: /./, namespace: 'on-demand'}, ({path}) => ({
			resolveDir: root,
			contents: `import ${JSON.stringify(common)}; export * from ${JSON.stringify(`./${path}`)};`,
		}));
	},
};
