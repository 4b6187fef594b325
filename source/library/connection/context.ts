import {existsSync} from 'node:fs';
import {join, parse} from 'node:path';
import {Failure} from '../protocol/failure.js';
import {parseObject} from '../protocol/json.js';
import {homeOf, readText, shown} from './files.js';
import {type ConnectOptions, type Env, type Layer, type Spell, textFields} from './options.js';

export type NatsContext = {
	readonly layer: Layer;
	/** The names of the context's fields that ask for something unsupported, such as a proxy. */
	readonly unsupported: readonly string[];
};

export function parseContext(text: string, contextName: string, spell: Spell): NatsContext {
	const damaged = (how: string): Failure =>
		new Failure(
			'invalid',
			`Context ${shown(contextName)} is damaged: ${how}. Repair it, or use ${spell('noContext')}.`,
		);
	if (text.trim() === '') throw damaged('its file is empty');
	const fields = parseObject(text);
	if (!fields) throw damaged('it is not a JSON object (comments and trailing commas are not allowed)');

	const values: Record<string, string> = {};
	for (const [field, name] of Object.entries(textFields)) {
		const value = fields[field] ?? '';
		if (typeof value !== 'string') throw damaged(`"${field}" is not a string`);
		if (value) values[name] = value;
	}

	const tlsfirst = fields.tls_first ?? false;
	if (typeof tlsfirst !== 'boolean') throw damaged('"tls_first" is not true or false');
	const unsupported = ['socks_proxy', 'nsc', 'windows_cert_store'].filter(field => fields[field]);
	return {layer: {...values, tlsfirst, contextName}, unsupported};
}

const natsFolder = (env: Env): string => join(env.XDG_CONFIG_HOME || join(homeOf(env), '.config'), 'nats');

export const contextFolder = (env: Env): string => join(natsFolder(env), 'context');

/** The file that names the selected context. */
export const selectorOf = (env: Env): string => join(natsFolder(env), 'context.txt');

/** The name of the selected context, which is empty if there is none. */
export const selectedContext = (env: Env): string =>
	existsSync(selectorOf(env)) ? readText(selectorOf(env), 'context selection').trim() : '';

function loadContext(name: string, env: Env, spell: Spell): NatsContext {
	// A path is read even if it is missing, so that the error is about the file.
	if (/\.json$/i.test(name) && (existsSync(name) || /[\\/]/.test(name))) {
		return parseContext(readText(name, 'context file'), parse(name).name, spell);
	}

	const path = join(contextFolder(env), `${name}.json`);
	if (/\.\.|[\\/]/.test(name) || !existsSync(path)) {
		throw new Failure(
			'invalid',
			`There is no context ${shown(name)} in ${contextFolder(env)}. Choose one from "nats context ls", or use ${spell('noContext')}.`,
		);
	}

	return parseContext(readText(path, 'context file'), name, spell);
}

/** `isNamed` is false for one that is merely the NATS CLI's selected context. */
type FoundContext = NatsContext & {readonly isNamed: boolean};

export function findContext(options: ConnectOptions, env: Env, spell: Spell): FoundContext | undefined {
	if (options.noContext) return undefined;
	const named = options.context || env.NATS_CONTEXT;
	if (named) return {...loadContext(named, env, spell), isNamed: true};
	const selected = selectedContext(env);
	return selected ? {...loadContext(selected, env, spell), isNamed: false} : undefined;
}
