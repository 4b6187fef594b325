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
			// The arguments are read before anything else is loaded.
			if (kind !== 'dynamic-import' || relative(root, importer).includes('node_modules') || path === './main.js')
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
