import {execFileSync, spawnSync} from 'node:child_process';
import {writeFileSync} from 'node:fs';
import path from 'node:path';
import {createAccount, createOperator, encodeAccount, encodeOperator, encodeUser} from '@nats-io/jwt';
import {type ConnectOptions, closeConnection, connect} from '../../source/library/connection/connect.js';
import {newUserSeed, signerFromSeed} from '../../source/library/identity/keys.js';
import {afterTest, temporaryFolder} from './cleanup.js';
import {startServer} from './nats.js';

export function temporaryFile(content: string | Uint8Array, name = 'file'): string {
	const file = path.join(temporaryFolder(), name);
	writeFileSync(file, content, {mode: 0o600});
	return file;
}

/** `nkey` is the path of the seed file, as `--nkey` takes it. */
export function newUser() {
	const seed = newUserSeed();
	const signer = signerFromSeed(seed);
	return {seed, signer, user: signer.user, nkey: temporaryFile(`${seed}\n`, 'user.nk')};
}

/** Connects with none of this machine's variables or contexts, and closes with the test. */
export async function connectWith(options: ConnectOptions & {server: string}) {
	const nc = await connect({env: {}, noContext: true, ...options});
	afterTest(() => closeConnection(nc));
	return nc;
}

/** Alice and Bob log in by NKEY, to `account` or else to `$G`. `permissions` is configuration text, for Alice. */
export async function startNkeyServer({account, permissions}: {account?: string; permissions?: string} = {}) {
	const [alice, bob] = [newUser(), newUser()];
	const limits = permissions ? `, permissions: {${permissions}}` : '';
	const users = `users: [{nkey: ${alice.user}${limits}}, {nkey: ${bob.user}}]`;
	const server = await startServer(account ? `accounts {"${account}": {${users}}}` : `authorization {${users}}`);
	return {server, url: server.url, alice, bob};
}

/** A server on which anonymous clients may do anything, and the user `limited` has these permissions. */
export async function startLimitedServer(permissions: string) {
	const [user, password] = ['limited', 'pw'];
	const users = `{user: free}, {user: ${user}, password: ${password}, permissions: {${permissions}}}`;
	const server = await startServer(`no_auth_user: free\nauthorization {users: [${users}]}`);
	return {
		server,
		/** Connects as that user. */
		limited: () => connectWith({server: server.url, user, password}),
		/** The flags that log the program in as that user. */
		asLimited: ['--user', user, '--password', password],
	};
}

export const credsText = (jwt: string, seed: string): string =>
	`-----BEGIN NATS USER JWT-----\n${jwt}\n------END NATS USER JWT------\n\n` +
	`-----BEGIN USER NKEY SEED-----\n${seed}\n------END USER NKEY SEED------\n`;

/** An operator with one account, which issues users on demand. */
export async function newOperator() {
	const [operator, accountKey, signingKey] = [createOperator(), createAccount(), createAccount()];
	const account = accountKey.getPublicKey();
	const limits = {conn: -1, subs: -1, data: -1, payload: -1, imports: -1, exports: -1, wildcards: true};
	const claims = {limits, signing_keys: [signingKey.getPublicKey()]};
	const accountJwt = await encodeAccount('ACME', accountKey, claims, {signer: operator});
	const operatorJwt = await encodeOperator('test', operator);
	return {
		account,
		config: `operator: "${operatorJwt}"\nresolver: MEMORY\nresolver_preload: {${account}: "${accountJwt}"}`,
		/** `exp` is in seconds since 1970. */
		async issue({exp, bySigningKey, bearer}: {exp?: number; bySigningKey?: boolean; bearer?: boolean} = {}) {
			const user = newUser();
			const options = {exp, signer: bySigningKey ? signingKey : undefined};
			const jwt = await encodeUser('user', user.user, accountKey, {bearer_token: bearer}, options);
			return {...user, jwt, creds: temporaryFile(credsText(jwt, user.seed), 'user.creds')};
		},
	};
}

export async function startOperatorServer() {
	const operator = await newOperator();
	const server = await startServer(operator.config);
	return {...operator, server, url: server.url};
}

export const hasOpenssl = spawnSync('openssl', ['version']).status === 0;

/** A private certificate authority. Every value is a file's path. */
export function newAuthority() {
	const folder = temporaryFolder();
	let count = 0;
	function make(...extra: string[]) {
		const name = `test-${count++}`;
		const [cert, key] = [path.join(folder, `${name}.pem`), path.join(folder, `${name}.key`)];
		const request = 'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 1'.split(' ');
		execFileSync('openssl', [...request, '-subj', `/CN=${name}`, '-out', cert, '-keyout', key, ...extra], {
			stdio: 'pipe',
		});
		return {cert, key};
	}

	const root = make();
	return {
		ca: root.cert,
		issue: (names = 'IP:127.0.0.1') => make('-CA', root.cert, '-CAkey', root.key, '-addext', `subjectAltName=${names}`),
	};
}

/** `extra` is more configuration text for the `tls` block. */
export async function startTlsServer({names, extra = ''}: {names?: string; extra?: string} = {}) {
	const authority = newAuthority();
	const {cert, key} = authority.issue(names);
	const server = await startServer(
		`tls {cert_file: "${cert}", key_file: "${key}", ca_file: "${authority.ca}"\n${extra}\n}`,
	);
	return {...authority, server, url: `tls://127.0.0.1:${server.port}`};
}
