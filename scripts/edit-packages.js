import {readFileSync} from 'node:fs';
import path from 'node:path';
import {root} from './root.js';

/**
 * An esbuild plugin that changes files of our dependencies as they are bundled. For each path inside node_modules,
 * `edits` lists what to replace, and with what. The build fails if an edit finds no target.
 */
export const editPackages = (name, edits) => ({
	name,
	setup(build) {
		for (const [file, changes] of Object.entries(edits)) {
			const filter = new RegExp(`node_modules.${file.replaceAll('/', '.')}$`);
			build.onLoad({filter}, loaded => {
				let contents = readFileSync(loaded.path, 'utf8');
				for (const [target, replacement] of changes) {
					const edited = contents.replace(target, replacement);
					if (edited === contents) {
						throw new Error(`${path.relative(root, loaded.path)} no longer has ${target}. Update scripts/${name}.js.`);
					}

					contents = edited;
				}

				return {contents};
			});
		}
	},
});
