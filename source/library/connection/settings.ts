import {type Identity, isOwnAccount} from '../identity/agent-id.js';
import {durationOf, maxTimerMs} from '../protocol/durations.js';
import {attempt, Failure} from '../protocol/failure.js';
import {isPrefix} from '../protocol/subjects.js';
import {checkConnectOptions} from './check-options.js';
import {findContext} from './context.js';
import {shown} from './files.js';
import {type Login, type LoginLayer, resolveLogin} from './login.js';
import {asInCode, type ConnectOptions, type Env, type Layer, parseSenderIdentity, type Spell} from './options.js';
import {resolveTls, type Tls} from './tls.js';
import {defaultServer, parseServers, type Servers} from './urls.js';

/** Everything needed to connect, with every file already read. Logging it shows no secret. */
export type Settings = {
	readonly servers: string[];
	readonly isWebSocket: boolean;
	/** Names the servers: by the context only if they are its own, else as `host:port`, with `+N` for any more. */
	readonly label: string;
	readonly contextName?: string;
	/** Tells logins apart: a user NKEY, a user name, a token's hash, or nothing. */
	readonly principal: string;
	/** It follows the login, whose renewed creds may hold another key. */
	readonly identity?: Identity;
	/** Undefined unless an option or a variable gave it, so that callers can apply their own default. */
	readonly senderIdentity?: 'off' | 'signed';
	readonly login: Login;
	readonly tls?: Tls;
	/** Connecting may replace it with the one from `inboxPrefixOf`. */
	inboxPrefix?: string;
	readonly inboxPrefixOf?: ConnectOptions['inboxPrefixOf'];
	readonly jsDomain?: string;
	readonly jsApiPrefix?: string;
	/** Undefined unless an option or a variable gave it, so that callers can apply their own default. */
	readonly timeoutMs?: number;
	readonly name?: string;
	readonly spell: Spell;
};

export const variablesLayer = (env: Env): Layer => ({
	server: env.NATS_URL,
	user: env.NATS_USER,
	password: env.NATS_PASSWORD,
	token: env.NATS_TOKEN,
	// Agents put NATS_NKEY_SEED_FILE before creds, and the NATS CLI puts NATS_NKEY after.
	creds: env.NATS_NKEY_SEED_FILE ? undefined : env.NATS_CREDS || env.NATS_CREDENTIALS,
	nkey: env.NATS_NKEY_SEED_FILE || env.NATS_NKEY,
	jwt: env.NATS_JWT,
	seed: env.NATS_SEED,
	tlscert: env.NATS_CERT,
	tlskey: env.NATS_KEY,
	tlsca: env.NATS_CA,
});

/** The context's layer, unless it is merely selected and we are bound for a server that it does not list. */
function contextLayer(options: ConnectOptions, env: Env, spell: Spell): Layer | undefined {
	const context = findContext(options, env, spell);
	if (!context) return undefined;
	const {layer, isNamed, unsupported} = context;
	const chosen = options.server || env.NATS_URL;
	if (chosen && !isNamed && !listsAll(layer, parseServers(chosen, spell))) return undefined;
	if (unsupported.length === 0) return layer;
	throw new Failure(
		'invalid',
		`Context ${shown(layer.contextName ?? '')} sets ${unsupported.join(' and ')}, which is not supported. Use a context without it, or ${spell('noContext')}.`,
	);
}

/** The hosts that a layer lists. One whose URL we cannot use lists none. */
const hostsOf = ({server}: Layer): readonly string[] =>
	attempt(() => parseServers(server || defaultServer))?.hosts ?? [];

const listsAll = (layer: Layer, {hosts}: Servers): boolean => hosts.every(host => hostsOf(layer).includes(host));

function labelOf(servers: Servers, context: Layer | undefined): string {
	if (context?.contextName && listsAll(context, servers)) return context.contextName;
	const [first = '', ...others] = servers.hosts;
	return others.length > 0 ? `${first} +${others.length}` : first;
}

function checkTimeout(ms: number | undefined, source: string): number | undefined {
	if (ms == null || (ms > 0 && ms <= maxTimerMs)) return ms;
	throw new Failure('invalid', `${source} must be a number of milliseconds above 0, up to ${maxTimerMs}.`);
}

/** `ignoresVariables` leaves out the variables that name a server or a login, though a context may still refer to them. */
export function resolveSettings(given: ConnectOptions = {}, {ignoresVariables = false} = {}): Settings {
	checkConnectOptions(given);
	const options = {...given, server: given.server || [given.servers].flat().join(',')};
	const {env = process.env, account, name, spellOption: spell = asInCode} = options;
	if (env.NATS_SOCKS_PROXY) {
		throw new Failure(
			'invalid',
			'NATS_SOCKS_PROXY is set, but proxies are not supported. Unset it to connect directly.',
		);
	}

	if (account !== undefined && !isOwnAccount(account)) {
		throw new Failure(
			'invalid',
			`${spell('account')} must be an account NKEY, $G, or up to 64 letters, digits, "-" and "_".`,
		);
	}

	const senderIdentity =
		parseSenderIdentity(options.senderIdentity, spell('senderIdentity')) ??
		parseSenderIdentity(env.NATS_SENDER_IDENTITY || undefined, 'NATS_SENDER_IDENTITY');
	const context = contextLayer(options, env, spell);
	const sources: Layer[] = [options, ignoresVariables ? {} : variablesLayer(env), context ?? {}];
	const chosen = parseServers(sources.find(layer => layer.server)?.server ?? defaultServer, spell);
	// What a URL holds besides its address, credentials and a demand for TLS, is for that address only.
	const urls = sources.map(layer => (layer.server && listsAll(layer, chosen) ? parseServers(layer.server) : undefined));
	const layers = sources.map((layer, index): LoginLayer => ({...layer, urlLogin: urls[index]?.login}));
	const isTlsDemanded = urls.some(servers => servers?.demandsTls);

	const inboxPrefix = layers.find(layer => layer.inboxPrefix)?.inboxPrefix;
	if (inboxPrefix && !isPrefix(inboxPrefix)) {
		throw new Failure('invalid', 'The inbox prefix must be a subject with no wildcards, such as _INBOX_alice.');
	}

	// A context's prefix may be meant for the context's own login, and not for a key that takes its place.
	const hasOtherKey = sources.some(layer => layer !== context && (layer.nkey || layer.seed));
	const isPrefixSettled = options.inboxPrefix || (inboxPrefix && !hasOtherKey);
	const login = resolveLogin(layers, env, spell);
	let identity: Identity | undefined;
	return {
		servers: chosen.urls,
		isWebSocket: chosen.isWebSocket,
		label: labelOf(chosen, context),
		contextName: context?.contextName,
		principal: login.principal,
		get identity() {
			const signer = senderIdentity === 'off' ? undefined : login.signer;
			if (signer?.user !== identity?.signer.user) identity = signer && {signer, account};
			return identity;
		},
		senderIdentity,
		login,
		tls: resolveTls(layers, isTlsDemanded, env, spell),
		inboxPrefix,
		inboxPrefixOf: isPrefixSettled ? undefined : options.inboxPrefixOf,
		jsDomain: layers.find(layer => layer.jsDomain)?.jsDomain,
		jsApiPrefix: layers.find(layer => layer.jsApiPrefix)?.jsApiPrefix,
		timeoutMs:
			checkTimeout(options.timeout, spell('timeout')) ?? durationOf(env.NATS_TIMEOUT || undefined, 'NATS_TIMEOUT'),
		name,
		spell,
	};
}
