import {existsSync, readdirSync} from 'node:fs';
import {globSync} from 'tinyglobby';
import {readWords, wildcard} from './paths.js';
import {cannot} from './problem.js';

/** The search holds up the keys, so one through a whole disk is given up. */
const maxEntries = 20_000;

/** The files that a pattern such as `*.log` means, in order. A path that exists means only itself. */
function filesMatching(pattern: string): string[] {
	if (existsSync(pattern)) return [pattern];
	// Searching starts in the folder before the first wildcard, whose name may hold any character.
	const folder = pattern.slice(0, pattern.lastIndexOf('/', pattern.search(wildcard)) + 1);
	let seen = 0;
	const list = (path: string) => {
		const entries = seen > maxEntries ? [] : readdirSync(path, {withFileTypes: true});
		seen += entries.length;
		return entries;
	};

	const options = {
		cwd: folder || '.',
		expandDirectories: false,
		fs: {readdirSync: list as unknown as typeof readdirSync},
	};
	const names = globSync(pattern.slice(folder.length).replace(/[()!|]/g, '\\$&'), options);
	if (seen > maxEntries)
		throw cannot('attach', pattern, 'there are too many files to look through. Name a smaller folder.');
	if (names.length === 0) throw cannot('attach', pattern, 'no file matches. Check the pattern.');
	return names.sort().map(name => folder + name);
}

/** Like `parsePaths`, with the files that each pattern matches in its place. As in a shell, quotes make no pattern. */
export const parseFiles = (argument: string): string[] =>
	readWords(argument).flatMap(({path, isPattern}) => (isPattern ? filesMatching(path) : path));
