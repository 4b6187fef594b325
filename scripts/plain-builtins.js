import {createRequire, isBuiltin} from 'node:module';
import {relative} from 'node:path';
import {root} from './root.js';

const require = createRequire(import.meta.url);

/** Each importer gets a copy, from which esbuild drops the names that it does not use, and with none the `require`. */
function standIn(builtin) {
	const names = Object.keys(require(builtin));
	return [
		`const builtin = /* @__PURE__ */ (() => require(${JSON.stringify(builtin)}))();`,
		'export default builtin;',
		...names.map(name => `export const ${name} = /* @__PURE__ */ Reflect.get(builtin, '${name}');`),
	].join('\n');
}

/**
 * Importing one of Node's own modules works out all its lazy properties, which loads Web Crypto, the HTTP client and
 * more. With this esbuild plugin, each file reads only what it uses, through `require`.
 */
export const plainBuiltins = {
	name: 'plain-builtins',
	setup(build) {
		build.onResolve({filter: /^[\w:/]+$/}, ({kind, path, importer}) => {
			if (kind !== 'import-statement' || !isBuiltin(path)) return undefined;
			return {path: `${relative(root, importer)} (${path})`, namespace: 'builtin', pluginData: path};
		});
		build.onLoad({filter: /./, namespace: 'builtin'}, ({pluginData}) => ({contents: standIn(pluginData)}));
	},
};
