import {serverConfigOf} from '../../source/core/trust/server-config.js';
import {KeyList} from '../../source/library/index.js';
import {startServer} from './nats.js';
import {connectWith, newUser, temporaryFile} from './secure-servers.js';

/**
 * A server with exactly the permissions that `trust --server-config` prints. By default alice, bob and carol are
 * people, of whom @prod needs two, ci only asks, and review/ops/main is an agent.
 */
export async function startTeamServer({
	names = ['alice', 'bob', 'carol', 'ci', 'review/ops/main'],
	groups = ['@prod 2 of alice bob carol', '@askers ci'],
	keepsReplies = false,
	moreConfig = '',
} = {}) {
	const keys = Object.fromEntries(names.map(name => [name, newUser()]));
	const list = [...names.map(name => `${name} ${keys[name].user}`), ...groups].join('\n');
	const keysFile = temporaryFile(`${list}\n`, 'trusted-keys');
	const violations: string[] = [];
	const server = await startServer(serverConfigOf(KeyList.parse(list), {keepsReplies}) + moreConfig, {
		onLog: line => line.includes('Violation') && violations.push(line),
	});
	const login = (name: string) => ({server: server.url, nkey: keys[name].nkey, inboxPrefix: `_INBOX.${name}`});
	return {
		server,
		keys,
		keysFile,
		/** The flags that log the program in under a name. `env` gives it the key list. */
		as(name: string): string[] {
			const {nkey, inboxPrefix} = login(name);
			return ['-s', server.url, '--nkey', nkey, '--inbox-prefix', inboxPrefix];
		},
		env: {AGENT_CONSOLE_TRUSTED_KEYS: keysFile},
		connect: (name: string) => connectWith(login(name)),
		/** What the server has denied so far, one line each. */
		violations,
	};
}
