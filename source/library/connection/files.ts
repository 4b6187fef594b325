import {closeSync, existsSync, openSync, readSync, statSync} from 'node:fs';
import {homedir} from 'node:os';
import {legacyHookDecode} from '@exodus/bytes/encoding-lite.js';
import {attempt, Failure} from '../protocol/failure.js';
import {describeSize} from '../protocol/sizes.js';
import type {Env, Layer} from './options.js';

const looksSecret = (text: string): boolean => /S[UAO][A-Z2-7]{40}|eyJ[\w-]{8}|-----|\n|^data:|:\/\/.*@/.test(text);

/** A path or name for a message. People do paste a secret where its path belongs. */
export const shown = (text: string): string => (looksSecret(text) ? '(not shown: it looks like a secret)' : text);

export const homeOf = (env: Env): string => env.HOME || env.USERPROFILE || homedir();

/** For a path that no shell has expanded, such as one in a JSON file. */
export const expandHome = (path: string, env: Env): string => path.replace(/^~(?=$|[\\/])/, () => homeOf(env));

const reasons: Record<string, string> = {
	ENOENT: 'there is no such file',
	EACCES: 'permission is denied',
	EISDIR: 'it is a folder',
};

/** Far more than any context, key list or certificate bundle holds. */
const maxFileBytes = 8 * 1024 * 1024;
const blockBytes = 64 * 1024;

/** Stops soon after `limit` bytes, and so returns more than that if there is more. A device may never end. */
export function readUpTo(descriptor: number, limit: number): Buffer {
	const blocks: Buffer[] = [];
	for (let total = 0, length = 1; length > 0 && total <= limit; total += length) {
		const block = Buffer.allocUnsafe(blockBytes);
		length = readSync(descriptor, block);
		blocks.push(block.subarray(0, length));
	}

	return Buffer.concat(blocks);
}

/** What each pipe gave, since a pipe can be read only once and a second read could wait for ever. */
const pipes = new Map<string, Buffer>();

/** A file's content, or undefined if it is over the limit. */
function readBytes(path: string, limit: number): Buffer | undefined {
	const stats = statSync(path);
	if (stats.size > limit) return undefined;
	if (!stats.isFile() && pipes.has(path)) return pipes.get(path);
	const descriptor = openSync(path, 'r');
	try {
		const bytes = readUpTo(descriptor, limit);
		if (bytes.length > limit) return undefined;
		if (!stats.isFile()) pipes.set(path, bytes);
		return bytes;
	} finally {
		closeSync(descriptor);
	}
}

/** Credentials are renewed on disk, so each connect reads them again. */
export class Renewable<T> {
	#value: T;
	readonly #read: () => T;

	/** Throws if the first read fails. When a later one does, the last good value is kept. */
	constructor(read: () => T) {
		this.#read = read;
		this.#value = read();
	}

	get value(): T {
		return this.#value;
	}

	renew(): T {
		// The file may be half written. The last good value stands in until the next attempt.
		this.#value = attempt(this.#read) ?? this.#value;
		return this.#value;
	}
}

/** Reads a whole file or pipe, and refuses one over `limit` bytes. `what` names it in messages. */
export function readWhole(path: string, what: string, limit = maxFileBytes): Buffer {
	let problem: string;
	try {
		const bytes = readBytes(path, limit);
		if (bytes) return bytes;
		problem = `it is over the limit of ${describeSize(limit)}`;
	} catch (error) {
		const {code = 'unknown error'} = error as {code?: string};
		problem = reasons[code] ?? code;
	}

	const remedy = looksSecret(path) ? 'Give the path of a file, not its contents.' : 'Check the path.';
	throw new Failure('invalid', `Cannot read the ${what} ${shown(path)}: ${problem}. ${remedy}`);
}

/** Reads a text file by the WHATWG "decode" algorithm: UTF-8, or what its byte order mark says. */
export const readText = (path: string, what: string, limit?: number): string =>
	legacyHookDecode(readWhole(path, what, limit));

/** A setting's content, and the words that tell a person where it came from. */
export type Loaded = {readonly text: string; readonly origin: string};

function variable(name: string, env: Env, origin: string): string {
	const value = env[name];
	if (value) return value;
	throw new Failure('invalid', `The ${origin} needs the variable ${shown(name)}, which is not set. Set it.`);
}

const originOf = (what: string, {contextName}: Layer): string =>
	contextName === undefined ? what : `${what} of context ${shown(contextName)}`;

/** A path in a setting may hold `~` and variables, as the NATS CLI allows. */
export function expandPath(value: string, env: Env, lookUp: (variable: string) => string): string {
	const expanded = value.replace(/\$(?:\{(\w+)\}|(\w+))/g, (whole, braced, bare) =>
		existsSync(value) ? whole : lookUp(braced ?? bare),
	);
	return expandHome(expanded, env);
}

function loadPath(value: string, what: string, layer: Layer, env: Env): Loaded {
	const path = expandPath(value, env, name => variable(name, env, originOf(what, layer)));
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

/** The content that a setting names, by a path or by a reference such as `env://`. */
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
