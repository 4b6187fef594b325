import {relative} from 'node:path';
import {root} from './root.js';

const common = ['./source/cli/main.ts', './source/cli/commands/prompt.ts'];
/** These must stay small: one reads the arguments, and the other passes over a hook's event. */
const standalone = /^source.cli.(?:main|commands.hook.pass-over)\.ts$/;

/**
 * esbuild makes a chunk for each set of commands that share some code, and Node takes a millisecond to load each.
 * With this plugin, all that is loaded on demand imports `prompt` too, so that its fifty chunks become one.
 */
export const fewChunks = {
	name: 'few-chunks',
	setup(build) {
		build.onResolve({filter: /^\./}, async ({kind, path, importer, resolveDir}) => {
			if (kind !== 'dynamic-import' || relative(root, importer).includes('node_modules')) return undefined;
			const found = await build.resolve(path, {kind: 'import-statement', resolveDir});
			const file = relative(root, found.path);
			return standalone.test(file) ? undefined : {path: file, namespace: 'on-demand', errors: found.errors};
		});
		build.onLoad({filter: /./, namespace: 'on-demand'}, ({path}) => ({
			resolveDir: root,
			contents: [
				...common.map(file => `import ${JSON.stringify(file)};`),
				`export * from ${JSON.stringify(`./${path}`)};`,
			].join('\n'),
		}));
	},
};
