import {existsSync, readFileSync, statSync} from 'node:fs';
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

/** A pipe gives its content once, and a second read could wait for ever. */
const pipes = new Map<string, Buffer>();

function readBytes(path: string): Buffer {
	if (statSync(path).isFile()) return readFileSync(path);
	const bytes = pipes.get(path) ?? readFileSync(path);
	pipes.set(path, bytes);
	return bytes;
}

/** Credentials are renewed on disk, so each connect reads them again. */
export class Renewable<T> {
	#value: T;
	readonly #read: () => T;

	/** Only this first read may throw. */
	constructor(read: () => T) {
		this.#read = read;
		this.#value = read();
	}

	get value(): T {
		return this.#value;
	}

	renew(): T {
		try {
			this.#value = this.#read();
		} catch {
			// The file may be half written. The last good value stands in until the next attempt.
		}

		return this.#value;
	}
}

/** Reads a text file, less any byte order mark. `what` names it in messages. */
export function readText(path: string, what: string): string {
	let bytes: Buffer;
	try {
		bytes = readBytes(path);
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
	const expanded = existsSync(value) ? value : value.replace(/\$(?:\{(\w+)\}|(\w+))/g, lookUp);
	const path = expanded.replace(/^~(?=$|[\\/])/, () => homeOf(env));
	const [text, origin] = [readText(path, `${what} file`), `${what} file ${shown(path)}`];
	if (/^[\r\n]*$/.test(text)) throw new Failure('invalid', `The ${origin} is empty. Save it again.`);
	return {text, origin};
}

function loadReference(value: string, what: string, layer: Layer, env: Env): Loaded | undefined {
	const [, prefix, rest = ''] = /^(file:\/\/|env:\/\/|op:\/\/|nsc:\/\/|data:[^,]*;base64,)(.*)$/is.exec(value) ?? [];
	const scheme = prefix?.toLowerCase();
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

/** Loads a setting that is the secret itself, or else a reference. Spaces may be part of a password, so they stay. */
export function loadLiteral(value: string, what: string, layer: Layer, env: Env): Loaded {
	const loaded = loadReference(value, what, layer, env);
	return loaded
		? {...loaded, text: loaded.text.replace(/^[\r\n]+|[\r\n]+$/g, '')}
		: {text: value, origin: originOf(what, layer)};
}

/** Loads a JWT or a seed, which may also be the path of its file. */
export const loadKey = (value: string, what: string, layer: Layer, env: Env): Loaded =>
	(/^[^:]*[\\/]/.test(value) || existsSync(value) ? loadFile : loadLiteral)(value, what, layer, env);
