import {dirname, join} from 'node:path';
import {fileURLToPath} from 'node:url';

const rowCache = fileURLToPath(new URL('../source/tui/terminal/row-cache.ts', import.meta.url));
const ink = dirname(fileURLToPath(import.meta.resolve('ink')));

/** Where `importer` imports `path`, it gets `value` instead, in which `stock` is what it asked for. */
const swaps = [
	{importer: join(ink, 'renderer.js'), path: './output.js', value: 'cache.withRowCache(stock)'},
	{importer: join(ink, 'squash-text-nodes.js'), path: './sanitize-ansi.js', value: 'cache.remember(stock)'},
	{importer: fileURLToPath(import.meta.resolve('widest-line')), path: 'string-width', value: 'cache.rowWidth'},
];

/** An esbuild plugin that puts the row cache into Ink, and fails the build if Ink's files no longer allow it. */
export function inkSwaps() {
	return {
		name: 'ink-swaps',
		setup(build) {
			const applied = new Set();
			let bundlesInk = false;

			build.onResolve({filter: /^ink$/}, () => {
				bundlesInk = true;
			});

			build.onResolve({filter: /^(\.\/(output|sanitize-ansi)\.js|string-width)$/}, ({importer, path}) => {
				const swap = swaps.find(each => each.importer === importer && each.path === path);
				if (!swap) return undefined;
				applied.add(swap);
				return {path, namespace: 'ink-swap', pluginData: swap};
			});

			build.onLoad({filter: /./, namespace: 'ink-swap'}, ({pluginData: {importer, path, value}}) => ({
				resolveDir: dirname(importer),
				contents: `
					import stock from ${JSON.stringify(path)};
					import * as cache from ${JSON.stringify(rowCache)};
					export default ${value};`,
			}));

			build.onEnd(() => ({
				errors: swaps
					.filter(swap => bundlesInk && !applied.has(swap))
					.map(({importer, path}) => ({text: `${importer} no longer imports ${path}. Update scripts/ink-swaps.js.`})),
			}));
		},
	};
}
