// Rewrites the parts of the manual that come from the program: its key tables and its picture.
import {readFileSync, writeFileSync} from 'node:fs';
import path from 'node:path';
import {build} from 'esbuild';
import {withKeyTables} from './key-tables.js';
import {takePicture} from './picture.js';
import {root} from './root.js';

const outfile = path.join(root, 'node_modules/.cache/agent-console/help.mjs');
const contents = `
	import {helpSections} from './source/console/actions/help.js';
	import {actions} from './source/console/actions/table.js';
	export default helpSections(actions);`;
await build({
	stdin: {contents, resolveDir: root},
	outfile,
	bundle: true,
	format: 'esm',
	packages: 'external',
	platform: 'node',
});
const {default: sections} = await import(outfile);

const page = path.join(root, 'docs/keys.md');
writeFileSync(page, withKeyTables(readFileSync(page, 'utf8'), sections));
writeFileSync(path.join(root, 'docs/console.svg'), await takePicture());
