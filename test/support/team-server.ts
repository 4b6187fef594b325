import {serverConfigOf} from '../../source/core/trust/server-config.js';
import {KeyList} from '../../source/library/index.js';
import {temporaryFolder} from './cleanup.js';
import {startServer} from './nats.js';
import {spawnCli, startConsole} from './pty.js';
import {connectWith, newUser, temporaryFile} from './secure-servers.js';
import {until} from './wait.js';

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
	const config = serverConfigOf(KeyList.parse(list), {keepsReplies});
	const server = await startServer(config + moreConfig, {
		onLog: line => line.includes('Violation') && violations.push(line),
	});
	const login = (name: string) => ({server: server.url, nkey: keys[name].nkey, inboxPrefix: `_INBOX.${name}`});
	const as = (name: string) => ['-s', server.url, '--nkey', keys[name].nkey];
	const env = {AGENT_CONSOLE_TRUSTED_KEYS: keysFile};
	const envs = Object.fromEntries(names.map(name => [name, {...env, HOME: temporaryFolder()}]));
	const spawn = (name: string, args: string[], options = {}) =>
		spawnCli([...as(name), ...args], {env: envs[name], input: '', ...options});
	const run = (name: string, ...args: string[]) => spawn(name, args).exited;
	return {
		server,
		config,
		keys,
		keysFile,
		/** The flags that log the program in under a name. `env` gives it the key list. */
		as,
		env,
		/** These two run the program under a name, which has a home of its own. */
		spawn,
		run,
		connect: (name: string) => connectWith(login(name)),
		/** What the server has denied so far, one line each. */
		violations,

		async console(name: string) {
			const ui = startConsole({args: ['host', '--name', 'laptop', ...as(name)], env: envs[name], cols: 160});
			await ui.waitFor(`hosting human/${name}/laptop`);
			return ui;
		},

		/** The whole hash of the first request that `inbox` lists for a person, once there is one. */
		waitingId: (name: string) => until(async () => JSON.parse((await run(name, 'inbox', '--json')).stdout)[0]?.id),
	};
}
