import {readFileSync} from 'node:fs';
import {homedir} from 'node:os';
import {Failure} from '../protocol/failure.js';
import type {Env, Layer} from './options.js';

const looksSecret = (text: string): boolean => /S[UAO][A-Z2-7]{40}|eyJ[\w-]{8}|-----|\n|^data:|:\/\/.*@/.test(text);

/** A path or name for a message. People do paste a secret where its path belongs. */
export const shown = (text: string): string => (looksSecret(text) ? '(not shown: it looks like a secret)' : text);

export const homeOf = (env: Env): string => env.HOME || env.USERPROFILE || homedir();

const reasons: Record<string, string> = {
	ENOENT: 'there is no such file',
	EACCES: 'permission is denied',
	EISDIR: 'it is a folder',
};

/** Reads a text file, less any byte order mark. `what` names it in messages. */
export function readText(path: string, what: string): string {
	let bytes: Buffer;
	try {
		bytes = readFileSync(path);
	} catch (error) {
		const {code = 'unknown error'} = error as {code?: string};
		const remedy = looksSecret(path) ? 'Give the path of a file, not its contents.' : 'Check the path.';
		throw new Failure('invalid', `Cannot read the ${what} ${shown(path)}: ${reasons[code] ?? code}. ${remedy}`);
	}

	const isUtf16 = ['fffe', 'feff'].includes(bytes.toString('hex', 0, 2)) || bytes.subarray(0, 2).includes(0);
	if (isUtf16) throw new Failure('invalid', `The ${what} ${shown(path)} is saved as UTF-16. Save it as UTF-8.`);
	return new TextDecoder().decode(bytes);
}

/** A setting's content, and the words that tell a person where it came from. */
export type Loaded = {readonly text: string; readonly origin: string};

function variable(name: string, env: Env, origin: string): string {
	const value = env[name];
	if (value) return value;
	throw new Failure('invalid', `The ${origin} needs the variable ${shown(name)}, which is not set. Set it.`);
}

const originOf = (what: string, {contextName}: Layer): string =>
	contextName === undefined ? what : `${what} of context ${shown(contextName)}`;

function loadPath(value: string, what: string, layer: Layer, env: Env): Loaded {
	const lookUp = (_: string, braced?: string, bare = ''): string =>
		variable(braced ?? bare, env, originOf(what, layer));
	const expanded = layer.contextName === undefined ? value : value.replace(/\$(?:\{(\w+)\}|(\w+))/g, lookUp);
	const path = expanded.replace(/^~(?=$|[\\/])/, () => homeOf(env));
	return {text: readText(path, `${what} file`), origin: `${what} file ${shown(path)}`};
}

function loadReference(value: string, what: string, layer: Layer, env: Env): Loaded | undefined {
	const [, scheme, rest = ''] = /^(file:\/\/|env:\/\/|op:\/\/|nsc:\/\/|data:[^,]*;base64,)(.*)$/s.exec(value) ?? [];
	const origin = originOf(what, layer);
	if (scheme === undefined) return undefined;
	if (scheme === 'file://') return loadPath(rest, what, layer, env);
	if (scheme === 'env://') return {text: variable(rest, env, origin), origin};
	if (scheme.startsWith('data:')) return {text: Buffer.from(rest, 'base64').toString(), origin};
	throw new Failure(
		'invalid',
		`The ${origin} is an ${scheme} reference, which is not supported. Use a file or an env:// reference.`,
	);
}

/** Loads a setting that is a path, or else a reference. */
export const loadFile = (value: string, what: string, layer: Layer, env: Env): Loaded =>
	loadReference(value, what, layer, env) ?? loadPath(value, what, layer, env);

/** Loads a setting that is the secret itself, or else, in a context, a reference. */
export function loadLiteral(value: string, what: string, layer: Layer, env: Env): Loaded {
	const loaded = layer.contextName === undefined ? undefined : loadReference(value, what, layer, env);
	return loaded ? {...loaded, text: loaded.text.trim()} : {text: value, origin: originOf(what, layer)};
}
