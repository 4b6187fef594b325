// Reads an agent's settings, to tell a person what is in them. They may come from anyone's repository.
import {readdirSync, statSync} from 'node:fs';
import path from 'node:path';
import {parse as parseJson} from 'jsonc-parser';
import {parse as parseToml} from 'smol-toml';
import {readText} from '../../../library/connection/files.js';
import {isObject, type JsonObject} from '../../../library/protocol/json.js';
import {ifReadable} from '../../files/disk.js';

const maxFileBytes = 64 * 1024 * 1024;

/** Empty for what cannot be read, and for a pipe or a device, which might never end. */
export const textAt = (file: string): string =>
	ifReadable(() => (statSync(file).isFile() ? readText(file, 'settings file', maxFileBytes) : '')) ?? '';

/** The settings in a file of TOML, or of JSON with comments, as far as they can be made out. */
export function settingsAt(file: string): JsonObject {
	const settings: unknown = ifReadable(() => (file.endsWith('.toml') ? parseToml : parseJson)(textAt(file)));
	return isObject(settings) ? settings : {};
}

/** The paths of what a folder holds. */
export const entriesOf = (folder: string): string[] =>
	(ifReadable(() => readdirSync(folder)) ?? []).sort().map(name => path.join(folder, name));

/** The value under a row of keys. */
export const valueAt = (settings: unknown, ...keys: string[]): unknown =>
	keys.reduce((value, key) => (isObject(value) ? value[key] : undefined), settings);

/** A setting that is one text or a list of them. */
export const textsOf = (value: unknown): string[] => [value].flat().filter(each => typeof each === 'string');

/** Every value at any depth, with the keys that lead to it. A list adds no key. */
export function* valuesIn(value: unknown, keys: readonly string[] = []): Generator<[readonly string[], unknown]> {
	yield [keys, value];
	if (Array.isArray(value)) for (const each of value) yield* valuesIn(each, keys);
	else if (isObject(value)) for (const [key, each] of Object.entries(value)) yield* valuesIn(each, [...keys, key]);
}
