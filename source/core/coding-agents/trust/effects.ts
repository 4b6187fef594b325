// What a project's settings would do, in words. Agents spell these alike, and trust never depends on what is found here.
import path from 'node:path';
import {isObject} from '../../../library/protocol/json.js';
import {safeLine} from '../../text/safe.js';
import {entriesOf, settingsAt, textAt, textsOf, valuesIn} from './settings-files.js';

const maxLines = 12;
const maxLineLength = 300;

/** Only a plain word is hidden, so that no command can hide in the place of a secret. */
const withoutTokens = (line: string): string =>
	line.replace(/((?:token|key|secret|password|bearer)["']?[ =:]+["']?|:\/\/[\w.-]*:)[\w.+-]{6,}/gi, '$1‹hidden›');

const asLine = (text: string): string => safeLine(withoutTokens(text), maxLineLength);

function commandIn(key: string, value: unknown): string {
	if (isObject(value)) return [...textsOf(value.command ?? value.url), ...textsOf(value.args)].join(' ');
	if (key === 'notify') return Array.isArray(value) ? textsOf(value).join(' ') : '';
	return typeof value === 'string' && /(?:helper|refresh|export|[a-z]command|^plugin)$/i.test(key) ? value : '';
}

function allowanceIn(keys: readonly string[], value: unknown): string {
	if (value === 'allow' || value === 'approve') return keys.slice(1).join(' ') || 'everything';
	return typeof value === 'string' && /^allow(?:ed)?$/.test(keys.at(-1) ?? '') ? value : '';
}

const valuesAt = (file: string) => (/\.(?:jsonc?|toml)$/.test(file) ? [...valuesIn(settingsAt(file))] : []);

/** The hooks, servers and plugins that a settings file starts, or that a folder of plugins holds. */
export function commandsIn(file: string): string[] {
	if (/\/plugins?$/.test(file)) return entriesOf(file).map(each => asLine(path.basename(each)));
	return valuesAt(file).flatMap(([keys, value]) => asLine(commandIn(keys.at(-1) ?? '', value)) || []);
}

/** A line for each thing that a file or folder of settings runs, allows, sets or holds. */
export function effectsOf(file: string): string[] {
	const values = valuesAt(file);
	const others = [
		...values.flatMap(([keys, value]) => allowanceIn(keys, value) || []).map(what => `allows ${what}`),
		...values.flatMap(([keys]) => (keys.length === 2 && keys[0] === 'env' ? `sets ${keys[1]}` : [])),
		...entriesOf(file).flatMap(each => {
			const rules = each.endsWith('.rules') ? (textAt(each).match(/\w+_rule\s*\([^)]*\)?/g) ?? []) : [];
			return [path.basename(each), ...rules.map(rule => `  ${rule.replace(/\s+/g, ' ')}`)];
		}),
	];
	const commands = values.length > 0 ? commandsIn(file) : [];
	const lines = [...commands.map(command => `runs ${command}`), ...others.map(asLine)];
	return lines.length > maxLines ? [...lines.slice(0, maxLines), `and ${lines.length - maxLines} more`] : lines;
}
