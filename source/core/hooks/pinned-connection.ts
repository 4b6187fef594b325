// A hook runs later, in another folder and with other variables. So its entry spells out the server and the login.
import {existsSync} from 'node:fs';
import path from 'node:path';
import {contextFolder} from '../../library/connection/context.js';
import type {ConnectOptions, Env} from '../../library/connection/options.js';
import {resolveSettings, variablesLayer} from '../../library/connection/settings.js';
import {parseServers} from '../../library/connection/urls.js';
import {Failure} from '../../library/protocol/failure.js';
import {referenceOf} from '../bus/contexts.js';

const logins = ['user', 'token', 'creds', 'nkey', 'jwt', 'seed'] as const;
const files = ['creds', 'nkey', 'jwt', 'seed', 'tlscert', 'tlskey', 'tlsca'] as const;
const secrets = ['password', 'token'] as const;

const refuseSecret = (what: string, remedy: string): Failure =>
	new Failure(
		'invalid',
		`The ${what} would be written into the settings file, where the agent could read it. ${remedy}, or save the login as a NATS context.`,
	);

function contextFileOf(options: ConnectOptions, contextName: string, env: Env): string {
	const named = options.context || env.NATS_CONTEXT || '';
	const isFile = /\.json$/i.test(named) && existsSync(named);
	return isFile ? path.resolve(named) : path.join(contextFolder(env), `${contextName}.json`);
}

/**
 * Options that reach the same server as the same user from any folder, with the `NATS_*` variables ignored.
 * They hold no secret: it throws if they would have to.
 */
export function pinnedConnection(options: ConnectOptions, env: Env): ConnectOptions {
	const {contextName, servers, principal, login, senderIdentity} = resolveSettings(options);
	const variables = Object.entries(variablesLayer(env)).filter(([, value]) => value);
	const given = Object.entries(options).filter(([, value]) => value);
	const pinned: Record<string, unknown> = Object.fromEntries([...variables, ...given]);
	if (logins.some(name => options[name])) {
		// A variable only completes a login that a flag names.
		const completing = [options.jwt && 'seed', options.seed && 'jwt'];
		for (const name of logins) if (!options[name] && !completing.includes(name)) delete pinned[name];
	}

	if (!pinned.user) delete pinned.password;
	else if (login.method === 'token') throw refuseSecret('user, which stands for a token', 'Use --token file://<path>');
	if (typeof pinned.server === 'string' && Object.keys(parseServers(pinned.server).login).length > 0)
		throw refuseSecret("login in the server's URL", 'Use --user with --password file://<path>');
	for (const name of [...files, ...secrets]) {
		const value = pinned[name];
		if (typeof value !== 'string') continue;
		pinned[name] = referenceOf(value, name !== 'password' && name !== 'token', env);
		if (!pinned[name]) throw refuseSecret(name, `Put it in a file and use --${name} file://<path>`);
	}

	const where =
		contextName === undefined
			? {server: pinned.server ?? servers.join(','), noContext: true}
			: {context: contextFileOf(options, contextName, env)};
	const result = {...pinned, ...where, senderIdentity} as ConnectOptions;
	if (resolveSettings(result, {ignoresVariables: true}).principal === principal) return result;
	throw new Failure('invalid', 'This login depends on NATS_* variables, which a hook ignores. Give it with flags.');
}
