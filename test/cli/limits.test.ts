import {expect, test} from 'vitest';
import {cliOn} from '../support/cli.js';
import {mockAgent} from '../support/mock-agent.js';
import {startServer} from '../support/nats.js';
import {startLimitedServer, startNkeyServer} from '../support/secure-servers.js';

test.concurrent('watch names the limit on subscriptions, in place of an empty fleet', async () => {
	const {code, stderr} = await cliOn(await startServer('max_subs: 1')).run(['watch']);
	expect([code, stderr]).toEqual([3, expect.stringContaining('raise max_subscriptions')]);
	expect(stderr).not.toContain('No agents');
});

test.concurrent('whoami names a denied inbox, whatever the login', async () => {
	const permissions = 'subscribe: {deny: "_INBOX.>"}';
	const [keyed, plain] = [await startNkeyServer({permissions}), await startLimitedServer(permissions)];
	for (const [{server}, login] of [
		[keyed, ['--nkey', keyed.alice.nkey]],
		[plain, plain.asLimited],
	] as const) {
		const {code, stdout, stderr} = await cliOn(server).run(['whoami', ...login]);
		expect([code, stderr]).toEqual([3, expect.stringContaining('allow _INBOX.>, or set --inbox-prefix')]);
		expect(stdout).not.toContain('$SYS');
		expect((await cliOn(server).run(['whoami', ...login, '--inbox-prefix', 'mine'])).code).toBe(0);
	}
});

test.concurrent('--timeout waits for a fleet that is slow to answer', async () => {
	const server = await startServer();
	const {address} = await mockAgent(server, {infoDelayMs: 2500});
	expect((await cliOn(server).run(['list', '--timeout', '20s'])).stdout).toContain(address);
});
