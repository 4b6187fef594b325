// The small JSON files that we keep for ourselves. Each has the version of its format in `v`.
import {readFileSync} from 'node:fs';
import {type JsonObject, parseObject} from '../../library/protocol/json.js';
import {ifPresent, replaceFile} from './disk.js';
import {cannot, explaining} from './problem.js';

const version = 1;

/** Undefined if there is no such file. Throws if it has another version, or if `parse` gives nothing. */
export function readStored<T>(
	file: string,
	parse: (fields: JsonObject) => T | undefined,
	remedy = 'Upgrade, or remove it.',
): T | undefined {
	const bytes = explaining('read', file, () => ifPresent(() => readFileSync(file)));
	if (!bytes) return undefined;
	const fields = parseObject(bytes.toString().trim());
	const value = fields?.v === version ? parse(fields) : undefined;
	if (value === undefined) throw cannot('read', file, `it is damaged, or from a later release. ${remedy}`);
	return value;
}

export function writeStored(file: string, fields: object): void {
	explaining('write', file, () => replaceFile(file, `${JSON.stringify({v: version, ...fields})}\n`));
}
