// Writes the settings of a connection as a NATS CLI context, which both programs then read.
import fs from 'node:fs';
import path from 'node:path';
import {isDeepStrictEqual} from 'node:util';
import {contextFolder, findContext, selectedContext, selectorOf} from '../../library/connection/context.js';
import {loadLiteral, readText, shown} from '../../library/connection/files.js';
import {holderOf} from '../../library/connection/login.js';
import {type ConnectOptions, type Env, type Layer, textFields} from '../../library/connection/options.js';
import {type Settings, variablesLayer} from '../../library/connection/settings.js';
import {attempt, Failure} from '../../library/protocol/failure.js';
import {parseObject} from '../../library/protocol/json.js';
import {replaceFile} from '../files/disk.js';
import {explaining} from '../files/problem.js';
import {referenceOf} from './contexts.js';

export type SavedContext = {
	readonly file: string;
	/** The name of the selected context, which is this one unless another was selected before. */
	readonly selected: string;
	/** The secrets that were given as themselves, and so are in the file. */
	readonly secrets: readonly string[];
};

const files = ['creds', 'nkey', 'jwt', 'seed', 'tlscert', 'tlskey', 'tlsca'];
const secrets = ['creds', 'nkey', 'seed', 'tlskey', 'password', 'token'];

/** The name becomes a file's, and the NATS CLI refuses one with `..` in it. */
export function checkContextName(name: string): string {
	if (/^[\p{L}\p{N}_][\p{L}\p{N}_.@-]{0,99}$/u.test(name) && !/\.\.|\.json$/i.test(name) && shown(name) === name)
		return name;
	throw new Failure('invalid', 'A context is named with letters, digits, "-" and "_", as in: --save team');
}

/** Of all that the flags, the variables and a context say, the settings that the connection used. */
function layerInUse(options: ConnectOptions, settings: Settings, env: Env): Layer {
	const context = settings.contextName === undefined ? undefined : findContext(options, env, settings.spell)?.layer;
	const layers: Layer[] = [options, variablesLayer(env), context ?? {}];
	const first = (name: Exclude<keyof Layer, 'tlsfirst'>) => layers.find(layer => layer[name])?.[name];
	const {inboxPrefix, jsDomain, jsApiPrefix, login, servers, tls} = settings;
	// A URL without its login, and with any demand for TLS that another source made.
	const urls =
		tls && !first('tlsca') ? servers.map(url => url.replace(/^nats:/, 'tls:').replace(/^ws:/, 'wss:')) : servers;
	const common = {
		server: urls.join(','),
		...{tlscert: first('tlscert'), tlskey: first('tlskey'), tlsca: first('tlsca'), tlsfirst: tls?.isFirst},
		...{inboxPrefix, jsDomain, jsApiPrefix},
	};

	const named = layers.find(({user, token, creds, nkey, jwt, seed}) => user || token || creds || nkey || jwt || seed);
	const {user, pass, auth_token: token} = login.answer(undefined);
	/** The `file://` or `env://` reference that a secret came from, or else the secret itself. */
	const asGiven = (secret: string | undefined, candidates: (string | undefined)[]): string | undefined =>
		secret &&
		(candidates.find(value => value && /^(?:file|env):\/\//i.test(value) && gives(value, secret, env)) ?? secret);
	const words = {
		user: user || undefined,
		password: asGiven(
			pass,
			layers.map(layer => layer.password),
		),
		token: asGiven(token, [named?.token, named?.user]),
	};
	if (login.method !== 'jwt' && login.method !== 'nkey') return {...common, ...words};
	if (named?.creds) return {...common, ...words, creds: named.creds};
	if (named?.nkey) return {...common, ...words, nkey: named.nkey};
	const [jwt, seed] = (['jwt', 'seed'] as const).map(half => holderOf(half, named ?? {}, layers)?.[half]);
	if (jwt || !seed) return {...common, ...words, jwt, seed};
	// The NATS CLI ignores a seed that has no JWT, and takes an NKEY only as a file or a reference.
	const isItself = !referenceOf(seed, true, env) && !/^data:/i.test(seed);
	return {...common, ...words, nkey: isItself ? `data:;base64,${Buffer.from(seed).toString('base64')}` : seed};
}

const gives = (reference: string, secret: string, env: Env): boolean =>
	attempt(() => loadLiteral(reference, 'secret', {}, env))?.text === secret;

/** A path is made absolute, since the context is used from any folder. */
function lasting(option: string, value: string, env: Env): string | undefined {
	const reference = referenceOf(value, files.includes(option), env);
	const file = reference?.replace(/^file:\/\//, '');
	if (!file || !path.isAbsolute(file)) return reference;
	if (!fs.statSync(file).isFile() || file.startsWith('/dev/fd/') || file === '/dev/stdin')
		throw new Failure('invalid', `--${option} names a pipe, which a context cannot read again. Give it a file.`);
	return option === 'jwt' || option === 'seed' ? `file://${file}` : reference;
}

/** Changes an existing context only if `--context` names it too, so that a slip of the name loses no other login. */
export function saveContext(name: string, options: ConnectOptions, settings: Settings, env: Env): SavedContext {
	const layer = layerInUse(options, settings, env);
	const fields: Record<string, unknown> = {tls_first: layer.tlsfirst || undefined};
	const copied: string[] = [];
	for (const [field, option] of Object.entries(textFields)) {
		const value = layer[option] || undefined;
		const reference = value && [...files, ...secrets].includes(option) ? lasting(option, value, env) : undefined;
		if (value && !reference && secrets.includes(option)) copied.push(option);
		fields[field] = reference ?? value;
	}

	const file = path.join(contextFolder(env), `${name}.json`);
	const earlier = fs.existsSync(file) ? (parseObject(readText(file, 'context file')) ?? {}) : undefined;
	const content = JSON.stringify({...earlier, ...fields}, undefined, 2);
	const isNamed = Boolean(options.context) && settings.contextName === name;
	if (earlier && !isNamed && !isDeepStrictEqual(JSON.parse(content), earlier)) {
		const remedy = `Choose another name, or change that one by adding: --context ${name}`;
		throw new Failure('invalid', `There is a context named ${name} already, with other settings. ${remedy}`);
	}

	explaining('write', file, () => replaceFile(file, `${content}\n`));
	const selector = selectorOf(env);
	const selected = selectedContext(env);
	if (!selected) explaining('write', selector, () => replaceFile(selector, name));
	return {file, selected: selected || name, secrets: copied};
}
