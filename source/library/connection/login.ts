import {createHash} from 'node:crypto';
import type {AgentId} from '../identity/agent-id.js';
import {type Signer, signerFromSeed, signText} from '../identity/keys.js';
import {Failure, messageOf} from '../protocol/failure.js';
import {type Loaded, loadFile, loadLiteral} from './files.js';
import {findJwt, type UserJwt} from './jwt.js';
import type {Env, Layer, Spell} from './options.js';

type Secrets = {user?: string; password?: string; token?: string; jwt?: UserJwt; signer?: Signer};

type Answer = {user: string; pass?: string; auth_token?: string; jwt?: string; nkey?: string; sig?: string};

/** How we log in. Its secrets are private fields, so logging it shows none. */
export class Login {
	readonly method: 'jwt' | 'nkey' | 'password' | 'token' | 'none';
	/** Tells logins apart, and is no secret. */
	readonly principal: string;
	readonly signer?: Signer;
	readonly jwt?: {readonly id: AgentId; readonly expiresAt?: number};
	/** Whether the last handshake went without its signature. */
	hasRefusedNonce = false;
	readonly #secrets: Secrets;

	constructor(secrets: Secrets) {
		const {user, token, jwt, signer} = secrets;
		const tokenHash = token && `token-${createHash('sha256').update(token).digest('hex').slice(0, 12)}`;
		this.method = (jwt && 'jwt') || (signer && 'nkey') || (user && 'password') || (token && 'token') || 'none';
		this.principal = jwt?.id.user ?? signer?.user ?? user ?? tokenHash ?? '';
		this.signer = signer;
		this.jwt = jwt && {id: jwt.id, expiresAt: jwt.expiresAt};
		this.#secrets = secrets;
	}

	/** The fields for `CONNECT`. It must not throw, or nats.js would never reconnect. */
	answer(nonce: unknown): Answer {
		const {user = '', password, token, jwt, signer} = this.#secrets;
		// The server picks the nonce. All else that this seed signs has newlines, so it cannot pass for one.
		const isSafe = typeof nonce === 'string' && /^[ -~]+$/.test(nonce);
		this.hasRefusedNonce = Boolean(signer && nonce) && !isSafe;
		const proof = signer && isSafe ? {nkey: signer.user, sig: signText(signer, nonce)} : {};
		return {user, pass: password, auth_token: token, jwt: jwt?.token, ...proof};
	}
}

function readSigner({text, origin}: Loaded): Signer {
	try {
		return signerFromSeed(text);
	} catch (error) {
		throw new Failure('invalid', `Cannot use the ${origin}. ${messageOf(error)}`);
	}
}

function readJwt(loaded: Loaded, seed: Loaded | undefined, spell: Spell): Secrets {
	const jwt = findJwt(loaded.text);
	if (!jwt) {
		const remedy = `Generate it again, or use ${spell('nkey')} if it is only a seed.`;
		throw new Failure('invalid', `Cannot use the ${loaded.origin}: its user JWT is missing or damaged. ${remedy}`);
	}

	const signer = seed && readSigner(seed);
	if (signer && signer.user !== jwt.id.user) {
		const remedy = 'Use the JWT and the seed of one user.';
		throw new Failure('invalid', `Cannot use the ${loaded.origin}: the seed belongs to another user. ${remedy}`);
	}

	return {jwt, signer};
}

function readKeys(layer: Layer, env: Env, spell: Spell): Secrets {
	if (layer.creds) {
		const creds = loadFile(layer.creds, 'creds', layer, env);
		return readJwt(creds, creds, spell);
	}

	if (layer.nkey) return {signer: readSigner(loadFile(layer.nkey, 'NKEY seed', layer, env))};
	const seed = layer.seed ? loadLiteral(layer.seed, 'user seed', layer, env) : undefined;
	if (layer.jwt) return readJwt(loadLiteral(layer.jwt, 'user JWT', layer, env), seed, spell);
	return {signer: seed && readSigner(seed)};
}

/** A layer, with the credentials in its URL if that URL is in use. */
export type LoginLayer = Layer & {readonly urlLogin?: Pick<Secrets, 'user' | 'password' | 'token'>};

const namesLogin = ({user, token, creds, nkey, jwt, seed, urlLogin}: LoginLayer): boolean =>
	Boolean(user || token || creds || nkey || jwt || seed || urlLogin?.password || urlLogin?.token);

/** The highest layer that names a way to log in decides. Only the password may come from another. */
export function resolveLogin(layers: readonly LoginLayer[], env: Env, spell: Spell): Login {
	const literal = (from: Layer | undefined, name: 'user' | 'password' | 'token'): string | undefined =>
		from?.[name] ? loadLiteral(from[name], name, from, env).text : undefined;
	const layer = layers.find(namesLogin) ?? {};
	const token = literal(layer, 'token') ?? layer.urlLogin?.token;
	const user = literal(layer, 'user');
	if (!user) return new Login({...layer.urlLogin, ...readKeys(layer, env, spell), token});

	const lender = layers.find(other => other.password && (!other.user || other.user === layer.user));
	const password = literal(lender, 'password');
	// As in the NATS CLI, a user with no password is a token.
	return new Login(password ? {user, password, token} : {token: token ?? user});
}
