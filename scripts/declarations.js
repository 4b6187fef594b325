import path from 'node:path';
import {generateDtsBundle} from 'dts-bundle-generator';
import {manifestOf, root} from './root.js';

/** The library's types as one file that imports nothing, since the package has no dependencies. */
export function declarations() {
	const inlinedLibraries = Object.keys(manifestOf('.').devDependencies).filter(name => name.startsWith('@nats-io/'));
	const [text] = generateDtsBundle(
		[
			{
				filePath: path.join(root, 'source/library/index.ts'),
				libraries: {inlinedLibraries, allowedTypesLibraries: []},
				output: {noBanner: true},
			},
		],
		{preferredConfigPath: path.join(root, 'tsconfig.json')},
	);
	// NATS's types name Symbol.asyncDispose, which a consumer's own settings may not declare.
	return `/// <reference lib="esnext.disposable" />\n${text}`;
}
