import {existsSync, readdirSync, statSync} from 'node:fs';
import {fileURLToPath} from 'node:url';
import {expandHome} from '../../library/connection/files.js';
import {inertLine} from '../text/inert.js';
import {ifReadable} from './disk.js';

// A quote may be left open, as it is while a path is being typed.
const quoting = /'([^']*)'?|"((?:\\.|[^"])*)"?|\\(.)/gs;
// Only ASCII spaces divide: the names of macOS screenshots hold another kind, which is dragged in unescaped.
const words = new RegExp(String.raw`(?:${quoting.source}|[^ \t\n])+`, 'gs');

export const wildcard = /[*?[{]/;

const variable = /\$(?:([A-Za-z_]\w*)|\{([A-Za-z_]\w*)\})/g;
const inDoubleQuotes = new RegExp(String.raw`\\(["\\$\x60])|${variable.source}`, 'g');
const inWord = new RegExp(`${quoting.source}|${variable.source}`, 'gs');

/** One that is not set stays as written, so that `$LOGS/a` fails by that name and never means `/a`. */
const withVariables = (text: string): string =>
	text.replace(variable, (written, bare, braced) => process.env[bare ?? braced] || written);

const unquote = (word: string): string =>
	word.replace(inWord, (written, single, double, escaped) => {
		if (double === undefined) return single ?? escaped ?? withVariables(written);
		return double.replace(inDoubleQuotes, (found: string, sign?: string) => sign ?? withVariables(found));
	});

/** The words of an unfinished command line, without their quotes. The last is empty where a new word would begin. */
export const splitWords = (line: string): string[] =>
	(`${line}\0`.match(words) ?? []).map(word => unquote(word).replace('\0', ''));

const quote = (path: string): string => path.replace(/[\s'"\\$]/g, '\\$&');

const fromUrl = (path: string): string => (path.startsWith('file://') && ifReadable(() => fileURLToPath(path))) || path;

/** Reads `~` and a `file://` URL, for a path that no shell has expanded. */
export const expandPath = (path: string): string => expandHome(fromUrl(path), process.env);

export function readWords(argument: string): {path: string; isPattern: boolean}[] {
	const whole = [argument.trim(), withVariables(argument.trim())].map(expandPath).find(path => existsSync(path));
	if (whole !== undefined) return [{path: whole, isPattern: false}];
	return (argument.match(words) ?? [])
		.map(word => ({path: expandPath(unquote(word)), isPattern: wildcard.test(word.replace(inWord, ''))}))
		.filter(({path}) => path !== '');
}

/** The paths in a command's argument, as typed or as a terminal writes files that are dragged in. */
export const parsePaths = (argument: string): string[] => readWords(argument).map(({path}) => path);

/** The entries that a partial path could mean, with a slash after each folder. */
function matchesOf(path: string): {folder: string; names: string[]} {
	const folder = path.slice(0, path.lastIndexOf('/') + 1);
	const prefix = path.slice(folder.length);
	const location = expandPath(folder) || './';
	const names = (ifReadable(() => readdirSync(location, {withFileTypes: true})) ?? [])
		.filter(({name}) => name.startsWith(prefix) && (prefix !== '' || !name.startsWith('.')))
		.map(entry => {
			const target = entry.isSymbolicLink() ? ifReadable(() => statSync(location + entry.name)) : entry;
			return target?.isDirectory() ? `${entry.name}/` : entry.name;
		});
	return {folder, names: names.sort()};
}

/** In a sorted list, what the first and last share is shared by all. */
function commonPrefix(sorted: string[]): string {
	const first = [...(sorted[0] ?? '')];
	const last = [...(sorted.at(-1) ?? '')];
	const end = first.findIndex((character, index) => character !== last[index]);
	return first.slice(0, end === -1 ? undefined : end).join('');
}

/** Completes the last path of an argument as far as it is unambiguous. */
export function completePath(partial: string): {completed: string; candidates: string[]} {
	const last = [...partial.matchAll(words)].at(-1);
	const start = last && last.index + last[0].length === partial.length ? last.index : partial.length;
	const readings = [
		{before: '', path: partial.trimStart()},
		{before: partial.slice(0, start), path: unquote(partial.slice(start))},
	];
	for (const {before, path} of readings) {
		const {folder, names} = matchesOf(path === '~' ? '~/' : fromUrl(path));
		if (names.length === 0) continue;
		return {completed: before + quote(folder + commonPrefix(names)), candidates: names.map(name => inertLine(name))};
	}

	return {completed: partial, candidates: []};
}
