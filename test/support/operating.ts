import {prompt} from '../../source/library/caller/prompt.js';
import {follow, lookUp} from './caller.js';
import {cliOn} from './cli.js';
import {host} from './host.js';
import {startServer} from './nats.js';
import {connectWith, newUser, temporaryFile} from './secure-servers.js';
import {until} from './wait.js';

/** A handler that sends nothing, and ends only when it is told to. */
export const hang = (_envelope, {signal}) => new Promise(end => signal.addEventListener('abort', end));

/** A server on which alice, bob, carol and the agent log in by key, and a key list with carol in `@oncall`. */
export async function startOperators() {
	const users = {alice: newUser(), bob: newUser(), carol: newUser(), agent: newUser()};
	const logins = Object.values(users).map(({user}) => `{nkey: ${user}}`);
	const server = await startServer(`authorization {users: [${logins}, {user: guest, password: pw}]}`);
	const lines = ['alice', 'bob', 'carol'].map(name => `${name} ${users[name].user}\n`).join('');
	const keyList = temporaryFile(`${lines}@oncall = carol\n`, 'trusted-keys');
	const env = {AGENT_CONSOLE_TRUSTED_KEYS: keyList};
	const login = name => (name === 'guest' ? ['--user', name, '--password', 'pw'] : ['--nkey', users[name].nkey]);
	const connect = name => connectWith({server: server.url, nkey: users[name].nkey});
	const run = (name, ...args) => cliOn(server).run([...args, ...login(name)], {env});
	return {
		server,
		users,
		keyList,
		env,
		login,
		connect,
		run,
		spawn: (name, ...args) => cliOn(server).spawn([...args, ...login(name)], {env}),

		async host(options = {}, handler = hang) {
			const nc = await connect('agent');
			return host(nc, {identity: nc.identity, ...options}, handler);
		},

		/** Resolves once the host has admitted the prompt. */
		async send(name, text = 'go', instanceId = undefined) {
			const nc = await connect(name);
			const reply = follow(await prompt(nc, await lookUp(nc, instanceId), text));
			await until(() => reply.events.length > 0);
			return reply;
		},
	};
}
