import {editPackages} from './edit-packages.js';

// Importing it, unlike using the global, makes Node work out each of its lazy properties.
const processImport = ["import process from 'node:process';", ''];

/**
 * Leaves out the parts of meow that we never use, which take most of its time to load: above all its reader of
 * package.json, which sorts tables of licences.
 */
export const leanMeow = editPackages('lean-meow', {
	// Its parser already gives each of our flags a camel-case name.
	'meow/build/index.js': [processImport, [/camelcaseKeys\(argv, .*\);/, 'argv;']],
	// We pass the package in, so none is looked for or checked.
	'meow/build/options.js': [processImport, [/import .*readPackageUpSync.*/, 'const normalizePackageData = () => {};']],
	'meow/build/validate.js': [processImport],
	// The top-level calls that would keep the code for those two in the bundle.
	'meow/build/dependencies.js': [
		[
			/(?<=^(var|const) \S+ = )(?=require(Lib\$1|Normalize)\(|getDefault\w+\(normalize|new QuickLRU\$1)/gm,
			'/* @__PURE__ */ ',
		],
		[/^const \w+ = new RegExp\(.*SEPARATORS.*|^const NUMBERS_AND_IDENTIFIER.*/gm, ''],
		['promisify(execFile);', ''],
	],
});
