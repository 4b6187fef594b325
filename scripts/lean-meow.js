import {readFileSync} from 'node:fs';
import path from 'node:path';

// Importing it, unlike using the global, makes Node work out each of its lazy properties.
const processImport = ["import process from 'node:process';", ''];

/** In each of meow's files, what to replace, and with what. */
const edits = {
	// Its parser already gives each of our flags a camel-case name.
	'index.js': [processImport, [/camelcaseKeys\(argv, .*\);/, 'argv;']],
	// We pass the package in, so none is looked for or checked.
	'options.js': [processImport, [/import .*readPackageUpSync.*/, 'const normalizePackageData = () => {};']],
	'validate.js': [processImport],
	// The top-level calls that would keep the code for those two in the bundle.
	'dependencies.js': [
		[
			/(?<=^(var|const) \S+ = )(?=require(Lib\$1|Normalize)\(|getDefault\w+\(normalize|new QuickLRU\$1)/gm,
			'/* @__PURE__ */ ',
		],
		[/^const \w+ = new RegExp\(.*SEPARATORS.*|^const NUMBERS_AND_IDENTIFIER.*/gm, ''],
		['promisify(execFile);', ''],
	],
};

/**
 * An esbuild plugin that leaves out the parts of meow that we never use, which take most of its time to load: above
 * all its reader of package.json, which sorts tables of licences. The build fails if an edit finds no target.
 */
export const leanMeow = {
	name: 'lean-meow',
	setup(build) {
		build.onLoad({filter: /[\\/]meow[\\/]build[\\/]/}, file => {
			let contents = readFileSync(file.path, 'utf8');
			for (const [target, replacement] of edits[path.basename(file.path)] ?? []) {
				const edited = contents.replace(target, replacement);
				if (edited === contents) throw new Error(`meow no longer has ${target}. Update scripts/lean-meow.js.`);
				contents = edited;
			}

			return {contents};
		});
	},
};
