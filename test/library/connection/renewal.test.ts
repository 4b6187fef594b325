import {execFileSync} from 'node:child_process';
import {copyFileSync, writeFileSync} from 'node:fs';
import {writeFile} from 'node:fs/promises';
import path from 'node:path';
import {expect, test} from 'vitest';
import {signingOf} from '../../../source/library/connection/signing.js';
import {ConnectionState} from '../../../source/library/connection/state.js';
import {temporaryFolder} from '../../support/cleanup.js';
import {cliOn} from '../../support/cli.js';
import {startServer} from '../../support/nats.js';
import {
	connectWith,
	hasOpenssl,
	newAuthority,
	startNkeyServer,
	startOperatorServer,
} from '../../support/secure-servers.js';
import {until} from '../../support/wait.js';

const isBack = ({outages, isUp}: ConnectionState) => outages > 0 && isUp;

test.concurrent('creds that are renewed on disk take over when the old ones expire', async () => {
	const {url: server, issue} = await startOperatorServer();
	const renewed = await issue();
	const {creds} = await issue({exp: Math.floor(Date.now() / 1000) + 3});
	const nc = await connectWith({server, creds});
	copyFileSync(renewed.creds, creds);
	await until(() => isBack(ConnectionState.of(nc)));
	expect(nc.identity?.signer.user).toBe(renewed.user);
	expect(await signingOf(nc)).toMatchObject({signs: true, identity: {signer: {user: renewed.user}}});
});

test.concurrent('a file that is half written costs no reconnect', async () => {
	const {server, alice} = await startNkeyServer();
	const nc = await connectWith({server: server.url, nkey: alice.nkey});
	const {identity} = nc;
	writeFileSync(alice.nkey, alice.seed.slice(0, 9));
	await server.restart();
	await until(() => isBack(ConnectionState.of(nc)));
	expect(nc.identity).toBe(identity);
});

test.concurrent('a pipe is read only once', async () => {
	const {server, alice} = await startNkeyServer();
	const pipe = path.join(temporaryFolder(), 'pipe');
	execFileSync('mkfifo', [pipe]);
	const running = cliOn(server).run(['whoami', '--nkey', pipe]);
	await writeFile(pipe, alice.seed);
	expect((await running).stdout).toContain(alice.user);
});

test.concurrent.skipIf(!hasOpenssl)('a new certificate is reported, until its authority is saved too', async () => {
	const [old, renewed] = [newAuthority(), newAuthority()];
	const files = old.issue();
	const server = await startServer(`tls {cert_file: "${files.cert}", key_file: "${files.key}"}`);
	const state = ConnectionState.of(await connectWith({server: server.url, tlsca: old.ca}));
	const messages: string[] = [];
	state.on(event => event.type === 'error' && messages.push(event.error.message));
	for (const [name, file] of Object.entries(renewed.issue())) copyFileSync(file, files[name]);
	await server.restart();
	expect(await until(() => messages[0])).toContain('not trusted');
	copyFileSync(renewed.ca, old.ca);
	await until(() => isBack(state));
});
