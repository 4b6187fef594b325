import {isBuiltin} from 'node:module';

/**
 * Importing one of Node's own modules works out all its lazy properties, which loads Web Crypto, the HTTP client and
 * more. With this esbuild plugin, the bundle gets them from `require`, which does not.
 */
export const plainBuiltins = {
	name: 'plain-builtins',
	setup(build) {
		build.onResolve({filter: /^[\w:/]+$/}, ({kind, path}) =>
			kind === 'import-statement' && isBuiltin(path) ? {path, namespace: 'builtin'} : undefined,
		);
		build.onLoad({filter: /./, namespace: 'builtin'}, ({path}) => ({
			contents: `module.exports = require(${JSON.stringify(path)});`,
		}));
	},
};
