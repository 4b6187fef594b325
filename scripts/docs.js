// Rewrites the parts of the manual that come from the program: its keys and its commands.
import {readFileSync, writeFileSync} from 'node:fs';
import path from 'node:path';
import {build} from 'esbuild';
import {withCommands, withKeys} from './generated-pages.js';
import {root} from './root.js';

const outfile = path.join(root, 'node_modules/.cache/agent-console/help.mjs');
const contents = `
	export * from './source/cli/arguments/help.js';
	export {spell} from './source/cli/arguments/flags.js';
	export {commands} from './source/cli/arguments/table.js';
	export {helpSections} from './source/console/actions/help.js';
	export {actions} from './source/console/actions/table.js';`;
await build({
	stdin: {contents, resolveDir: root},
	outfile,
	bundle: true,
	format: 'esm',
	packages: 'external',
	platform: 'node',
});
const {actions, commands, helpSections, ...help} = await import(outfile);

function rewrite(name, change) {
	const file = path.join(root, 'docs/reference', name);
	writeFileSync(file, change(readFileSync(file, 'utf8')));
}

rewrite('keys.md', page => withKeys(page, helpSections(actions)));
rewrite('commands.md', page => withCommands(page, commands, help));
