import path from 'node:path';
import fc from 'fast-check';
import {describe, expect, test} from 'vitest';
import {parseContext} from '../../../source/library/connection/context.js';
import {resolveSettings} from '../../../source/library/connection/settings.js';
import {Failure} from '../../../source/library/protocol/failure.js';
import {check} from '../../support/property.js';
import {newUser, temporaryFile} from '../../support/secure-servers.js';
import {homeWith, prod, refusal, resolve, sent} from './support.js';

// Nothing here connects: these tests read the settings only.

describe('precedence', () => {
	test('is option, variable, context, default', () => {
		const env = {NATS_URL: 'b.test:2'};
		expect(resolve(prod, {server: 'a.test:1, tls://[::1]', env}).servers).toEqual([
			'nats://a.test:1',
			'tls://[::1]:4222',
		]);
		expect(resolve(prod, {env}).servers).toEqual(['nats://b.test:2']);
		expect(resolve(prod)).toMatchObject({servers: ['nats://prod.test:4222'], contextName: 'prod', principal: 'alice'});
		expect(resolve(prod, {noContext: true})).toMatchObject({servers: ['nats://127.0.0.1:4222'], principal: ''});
	});

	test('gives the login to the highest layer that names one', () => {
		const {nkey, user} = newUser();
		expect(sent(prod, {nkey, env: {NATS_TOKEN: 't'}})).toEqual({user: '', nkey: user, sig: expect.any(String)});
		expect(sent(prod, {env: {NATS_TOKEN: 't'}})).toEqual({user: '', auth_token: 't'});
		expect(sent(prod, {env: {NATS_NKEY_SEED_FILE: nkey, NATS_CREDS: 'missing'}}).nkey).toBe(user);
	});

	test("takes a password from another layer, but never another user's", () => {
		expect(sent(prod, {password: 'new'})).toEqual({user: 'alice', pass: 'new'});
		expect(sent(prod, {user: 'bob', env: {NATS_PASSWORD: 'p'}})).toEqual({user: 'bob', pass: 'p'});
		expect(sent(prod, {user: 'bob'})).toEqual({user: '', auth_token: 'bob'});
	});

	test('a selected context lends nothing to another server, and a named one does', () => {
		const server = 'other.test';
		const context = {...prod, cert: 'missing', key: 'missing'};
		for (const options of [
			{server},
			{env: {NATS_URL: server}},
			{server: `prod.test,${server}`},
			{server: 'prod.test:1'},
		]) {
			expect(resolve(context, options)).toMatchObject({principal: '', tls: undefined, contextName: undefined});
		}

		for (const options of [
			{server: 'PROD.test:4222'},
			{server, context: 'prod'},
			{server, env: {NATS_CONTEXT: 'prod'}},
		]) {
			expect(sent(prod, options).pass).toBe('hunter2');
		}
	});

	test("a URL's credentials and TLS go with its address", () => {
		const context = {url: 'tls://alice:p%40ss@prod.test'};
		expect(sent(context, {server: 'prod.test'})).toEqual({user: 'alice', pass: 'p@ss'});
		expect(resolve(context, {server: 'prod.test'}).tls).toBeDefined();
		expect(sent(context, {server: 'other.test', context: 'prod'})).toEqual({user: ''});
	});
});

describe('contexts', () => {
	test('are found by XDG_CONFIG_HOME or by path, with a BOM or without', () => {
		const XDG_CONFIG_HOME = path.join(homeWith(prod), '.config');
		expect(resolve({}, {env: {XDG_CONFIG_HOME}}).principal).toBe('alice');
		const context = temporaryFile(`\ufeff${JSON.stringify(prod)}`, 'mine.JSON');
		expect(resolve({}, {context})).toMatchObject({contextName: 'mine', principal: 'alice'});
		for (const name of ['nope', '../context/prod']) expect(refusal(prod, {context: name})).toContain('no context');
	});

	test('expand paths and references', () => {
		const {nkey, seed, user} = newUser();
		const env = {HOME: path.dirname(nkey), KEYS: path.dirname(nkey), SEED: seed};
		const embedded = `data:;base64,${btoa(seed)}`;
		const paths = ['~/user.nk', '$KEYS/user.nk', `file://${nkey}`, 'env://SEED', embedded].map(nkey => ({nkey}));
		for (const fields of [...paths, {user_seed: seed}, {user_seed: 'env://SEED'}]) {
			expect(resolve({}, {context: temporaryFile(JSON.stringify(fields), 'c.json'), env}).principal).toBe(user);
		}

		expect(refusal({nkey: '$UNSET/user.nk'})).toContain('UNSET');
	});

	test('honour tls_first alone', () => expect(resolve({tls_first: true}).tls?.isFirst).toBe(true));

	test.each([
		[{socks_proxy: 'socks5://hunter2@proxy.test'}, 'socks_proxy'],
		[{nsc: 'nsc://a/b/c'}, 'nsc'],
		[{windows_cert_store: 'user'}, 'windows_cert_store'],
		[{creds: 'op://vault/hunter2'}, 'op://'],
		[{token: 'op://vault/hunter2'}, 'op://'],
		[{url: 'wss://hunter2@a.test,nats://hunter2@b.test'}, 'WebSocket'],
		[{url: 'wss://alice:12/hunter2@prod.test'}, 'malformed'],
		[{url: 'wss://prod.test/?token=hunter2'}, 'malformed'],
		[{url: 'nats://alice:hunter2@prod.test:port'}, 'malformed'],
		[{url: 'nats://alice:12/hunter2@prod.test'}, 'malformed'],
		[{url: 'nats://a:hunter2@a.test,nats://b:hunter2@b.test'}, 'different credentials'],
		[{password: ['hunter2']}, '"password"'],
		[{inbox_prefix: 'a.>'}, 'inbox prefix'],
		['{"password": hunter2}', 'damaged'],
		['\n', 'is empty'],
	])('refuse %j by name, without the secret', (context, words) => {
		expect(refusal(context)).toContain(words);
		expect(refusal(context)).not.toContain('hunter2');
	});

	test('either parse or fail with a Failure', () => {
		const field = fc.constantFrom('url', 'user', 'creds', 'tls_first', 'nsc', '__proto__', 'other');
		const text = fc.oneof(fc.string(), fc.json(), fc.dictionary(field, fc.jsonValue()).map(JSON.stringify as never));
		check(
			fc.property(text, source => {
				try {
					return Object.values(parseContext(String(source), 'c', String).layer).every(
						value => typeof value !== 'object',
					);
				} catch (error) {
					return error instanceof Failure;
				}
			}),
		);
	});
});

test.each([
	['nats://alice:@a.test', {user: 'alice', pass: ''}],
	['alice:@a.test', {user: 'alice', pass: ''}],
	['ws://alice@a.test', {user: '', auth_token: 'alice'}],
	['wss://alice:p%3A@a.test/bus', {user: 'alice', pass: 'p:'}],
])('%s logs in with %j', (server, fields) => expect(sent(prod, {server, noContext: true})).toEqual(fields));

test('a user with no password is a token, except in a context', () => {
	expect(sent({user: 'alice'})).toEqual({user: 'alice'});
	expect(sent({}, {env: {NATS_USER: 'alice'}})).toEqual({user: '', auth_token: 'alice'});
});

test.each([
	[{}, {password: 'hunter2'}, '`password` has no user'],
	[{}, {password: 'hunter2', server: 'alice@a.test'}, '`password` has no user'],
	[{token: 't'}, {password: 'hunter2'}, '`password` has no user'],
	[{}, {env: {NATS_PASSWORD: 'hunter2'}}, 'NATS_PASSWORD has no user'],
	[{password: 'hunter2'}, {}, 'The password of context prod has no user'],
])('a password with no user is refused: %j, %j', (context, options, words) => {
	expect(refusal(context, options)).toContain(words);
	expect(refusal(context, options)).not.toContain('hunter2');
});

test('a password in a variable or a context gives way to another login', () => {
	expect(sent({token: 't'}, {env: {NATS_PASSWORD: 'p'}})).toEqual({user: '', auth_token: 't'});
	expect(sent({password: 'p'}, {token: 't'})).toEqual({user: '', auth_token: 't'});
	expect(sent({password: 'p'}, {user: 'alice'})).toEqual({user: 'alice', pass: 'p'});
});

test('a WebSocket URL keeps its path, and has the ports of the web', () => {
	expect(resolve({url: 'ws://a.test/,WS://b.test:8080/bus'})).toMatchObject({
		servers: ['ws://a.test:80', 'ws://b.test:8080/bus'],
		isWebSocket: true,
		tls: undefined,
	});
	expect(resolve({url: 'wss://a.test'})).toMatchObject({servers: ['wss://a.test:443'], tls: {isFirst: false}});
});

describe('options', () => {
	test('may name the servers as nats.js does', () => {
		expect(resolve(prod, {servers: ['a.test', 'b.test:1']}).servers).toEqual(['nats://a.test:4222', 'nats://b.test:1']);
		expect(resolve(prod, {servers: 'a.test'})).toMatchObject({servers: ['nats://a.test:4222'], principal: ''});
	});

	test.each([
		[{url: 'hunter2'}, 'no option "url". It takes server, servers,'],
		[{pass: 'hunter2'}, 'no option "pass"'],
		[{constructor: 'hunter2'}, 'no option'],
		[{server: ['hunter2']}, '`server` must be of type string'],
		[{servers: [4222]}, '`servers` must be'],
		[{servers: []}, '`servers` is empty'],
		[{server: 'a.test', servers: 'hunter2'}, 'not both'],
		[{timeout: 0}, '`timeout` must be'],
		[{env: {NATS_TIMEOUT: 'hunter2'}}, 'NATS_TIMEOUT must be'],
		[{env: {NATS_TIMEOUT: '1.2.3s'}}, 'NATS_TIMEOUT must be'],
	])('refuse %j', (options, words) => {
		expect(refusal({}, options)).toContain(words);
		expect(refusal({}, options)).not.toContain('hunter2');
	});

	test('must be an object', () => expect(() => resolveSettings('nats://a.test')).toThrow('{server: url}'));

	test('give the timeout in milliseconds, and its variable as a duration', () => {
		const of = (NATS_TIMEOUT: string, timeout?: number) => resolve({}, {timeout, env: {NATS_TIMEOUT}}).timeoutMs;
		expect([of(''), of('1m30s'), of('250ms'), of('.5s'), of('1h', 7)]).toEqual([undefined, 90_000, 250, 500, 7]);
	});
});

test('bad variables are refused by name', () => {
	expect(refusal({}, {env: {NATS_SOCKS_PROXY: 'proxy.test'}})).toContain('NATS_SOCKS_PROXY');
	expect(refusal({}, {env: {NATS_SENDER_IDENTITY: 'on'}})).toContain('NATS_SENDER_IDENTITY');
});

test.each([
	['{', {}, 'noContext'],
	[{nsc: 'a'}, {}, 'noContext'],
	[{}, {context: 'missing'}, 'noContext'],
	[{}, {account: 'a.b'}, 'account'],
	[{}, {senderIdentity: 'on'}, 'senderIdentity'],
	[{}, {server: 'a:b@a.test,b.test'}, 'password'],
	[{url: 'a:b@a.test,b.test'}, {}, 'password'],
	[{}, {creds: import.meta.filename}, 'nkey'],
	[{}, {tlscert: import.meta.filename}, 'tlskey'],
])('the refusal of %j names an option as its caller spells it', (context, options, name) => {
	expect(refusal(context, options)).toContain(`\`${name}\``);
	expect(refusal(context, {...options, spellOption: option => `<${option}>`})).toContain(`<${name}>`);
});

test.each([
	[{}, 'prod'],
	[{server: 'B.test'}, 'prod'],
	[{context: 'prod', env: {NATS_URL: 'tls://alice:hunter2@other.test'}}, 'other.test:4222'],
	[{context: 'prod', server: 'a.test,b.test,other.test'}, 'a.test:4222 +2'],
	[{noContext: true}, '127.0.0.1:4222'],
])('the label names the servers in use: %j', (options, label) => {
	expect(resolve({url: 'a.test,b.test'}, options).label).toBe(label);
});
