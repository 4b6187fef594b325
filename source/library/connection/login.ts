import {type AgentId, toAgentId} from '../identity/agent-id.js';
import {type Signer, signerFromSeed, signText} from '../identity/keys.js';
import {sha256} from '../identity/reply-digest.js';
import {Failure, messageOf} from '../protocol/failure.js';
import {isObject, parseObject} from '../protocol/json.js';
import {type Loaded, loadFile, loadKey, loadLiteral, Renewable, shown} from './files.js';
import type {Env, Layer, Spell} from './options.js';

type UserJwt = {readonly token: string; readonly id: AgentId; readonly expiresAt?: number};

/** Finds the user JWT in a creds file or a bare token. Its signature is the server's to judge. */
function findJwt(text: string): UserJwt | undefined {
	const [, token, body = ''] = /(?:^|\s)(eyJ[\w-]+\.([\w-]+)\.[\w-]+)(?=\s|$)/.exec(text) ?? [];
	const claims = parseObject(Buffer.from(body, 'base64url'));
	if (!token || !claims) return undefined;
	const id = toAgentId((isObject(claims.nats) && claims.nats.issuer_account) || claims.iss, claims.sub);
	const expiresAt = typeof claims.exp === 'number' && claims.exp > 0 ? claims.exp * 1000 : undefined;
	return id && {token, id, expiresAt};
}

type Secrets = {user?: string; password?: string; token?: string; jwt?: UserJwt; signer?: Signer};

type Answer = {user: string; pass?: string; auth_token?: string; jwt?: string; nkey?: string; sig?: string};

/** How we log in. Its secrets are private fields, so logging it shows none. */
export class Login {
	readonly method: 'jwt' | 'nkey' | 'password' | 'token' | 'none';
	/** Identifies the login, as for naming its history folder. It holds no secret. */
	readonly principal: string;
	/** True if the server's last nonce was unsafe to sign, so the login went unsigned. */
	hasRefusedNonce = false;
	readonly #secrets: Renewable<Secrets>;

	constructor(read: () => Secrets) {
		this.#secrets = new Renewable(read);
		const {user, token, jwt, signer} = this.#secrets.value;
		const tokenHash = token && `token-${sha256(token).slice(0, 12)}`;
		this.method = (jwt && 'jwt') || (signer && 'nkey') || (user && 'password') || (token && 'token') || 'none';
		this.principal = jwt?.id.user ?? signer?.user ?? user ?? tokenHash ?? '';
	}

	/** The key that signed the last login. Credentials are read again at each reconnect, so it can change. */
	get signer(): Signer | undefined {
		return this.#secrets.value.signer;
	}

	get jwt(): {readonly id: AgentId; readonly expiresAt?: number} | undefined {
		const {jwt} = this.#secrets.value;
		return jwt && {id: jwt.id, expiresAt: jwt.expiresAt};
	}

	/** The fields for `CONNECT`. It must not throw, or nats.js would never reconnect. */
	answer(nonce: unknown): Answer {
		const {user = '', password, token, jwt, signer} = this.#secrets.renew();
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

function readJwt(loaded: Loaded, seed: Loaded | undefined, spell: Spell): Secrets & {jwt: UserJwt} {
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

/** The signer in the text of a creds file, with its account. Throws unless the JWT there is that of the seed. */
export function signerFromCreds(text: string): Signer & {readonly account: string} {
	const creds = {text, origin: 'creds'};
	const {jwt} = readJwt(creds, creds, () => 'signerFromSeed()');
	return {...readSigner(creds), account: jwt.id.account};
}

/** The layer that gives the JWT or the seed. If the login's has only one of them, another may hold the other alone. */
export function holderOf(half: 'jwt' | 'seed', login: Layer, layers: readonly Layer[]): Layer | undefined {
	const other = half === 'jwt' ? 'seed' : 'jwt';
	return login[half] || !login[other] ? login : layers.find(each => each[half] && !each[other]);
}

function readKeys(layer: Layer, layers: readonly Layer[], env: Env, spell: Spell): Secrets {
	if (layer.creds) {
		const creds = loadFile(layer.creds, 'creds', layer, env);
		return readJwt(creds, creds, spell);
	}

	if (layer.nkey) return {signer: readSigner(loadFile(layer.nkey, 'NKEY seed', layer, env))};
	const half = (name: 'jwt' | 'seed', what: string): Loaded | undefined => {
		const from = holderOf(name, layer, layers);
		return from?.[name] ? loadKey(from[name], what, from, env) : undefined;
	};

	const [jwt, seed] = [half('jwt', 'user JWT'), half('seed', 'user seed')];
	return jwt ? readJwt(jwt, seed, spell) : {signer: seed && readSigner(seed)};
}

/** A layer, with the credentials in its URL if that URL is in use. */
export type LoginLayer = Layer & {readonly urlLogin?: Pick<Secrets, 'user' | 'password' | 'token'>};

const namesLogin = ({user, token, creds, nkey, jwt, seed, urlLogin = {}}: LoginLayer): boolean =>
	Boolean(user || token || creds || nkey || jwt || seed || urlLogin.user || urlLogin.password || urlLogin.token);

/** A variable or a context may hold the password of a login that is not in use. An option is meant for this one. */
function refuseLonePassword(layers: readonly LoginLayer[], spell: Spell): void {
	const lone = (layers.some(namesLogin) ? layers.slice(0, 1) : layers).find(layer => layer.password);
	if (!lone) return;
	const given = lone === layers[0] ? spell('password') : 'NATS_PASSWORD';
	const source = lone.contextName === undefined ? given : `The password of context ${shown(lone.contextName)}`;
	throw new Failure(
		'invalid',
		`${source} has no user to go with it. Give one with ${spell('user')}, or remove the password.`,
	);
}

/** The highest layer that names a way to log in decides. Another may only complete it: a password, a JWT or a seed. */
function readSecrets(layers: readonly LoginLayer[], env: Env, spell: Spell): Secrets {
	const literal = (from: Layer | undefined, name: 'user' | 'password' | 'token'): string | undefined =>
		from?.[name] ? loadLiteral(from[name], name, from, env).text : undefined;
	const layer = layers.find(namesLogin) ?? {};
	const token = literal(layer, 'token') ?? layer.urlLogin?.token;
	const user = literal(layer, 'user');
	if (!user) {
		refuseLonePassword(layers, spell);
		return {...layer.urlLogin, ...readKeys(layer, layers, env, spell), token};
	}

	const lender = layers.find(other => other.password && (!other.user || other.user === layer.user));
	const password = literal(lender, 'password');
	// As in the NATS CLI, a user with no password is a token, except in a context.
	return password || layer.contextName !== undefined ? {user, password, token} : {token: token ?? user};
}

export const resolveLogin = (layers: readonly LoginLayer[], env: Env, spell: Spell): Login =>
	new Login(() => readSecrets(layers, env, spell));
