import {AgentService} from '../../source/library/index.js';
import {afterTest, temporaryFolder} from './cleanup.js';
import {cliOn} from './cli.js';
import {consoleOn} from './console.js';
import {startServer} from './nats.js';
import {connectWith, newUser, temporaryFile} from './secure-servers.js';
import {until} from './wait.js';

/** An open server, on which anyone can pose as anyone, and a trusted-keys file that names alice, bob and carol. */
export async function startTeam() {
	const server = await startServer();
	const keys = {alice: newUser(), bob: newUser(), carol: newUser(), aliceDesktop: newUser()};
	const lines = Object.entries(keys).map(([name, {user}]) => `${name.replace('Desktop', '')} ${user}\n`);
	const env = {AGENT_CONSOLE_TRUSTED_KEYS: temporaryFile(lines.join(''), 'trusted-keys')};
	const cli = cliOn(server);
	const run = (...args) => cli.run(args, {env});
	return {
		server,
		keys,
		env,
		run,
		cli,
		receiptFile: `${temporaryFolder()}/receipt.json`,
		confirm: (...args) => cli.spawn(['confirm', 'Deploy 42?', ...args], {env}),

		/** `confirm`, once it listens for the people whom it names. */
		async waitingGate(...args) {
			const nc = await connectWith({server: server.url});
			const discovery = nc.subscribe('$SRV.INFO.agents', {max: 1, callback() {}});
			await nc.flush();
			const gate = cli.spawn(['confirm', 'Deploy 42?', '--no-stdin', ...args], {env});
			await until(() => discovery.isClosed());
			return gate;
		},

		/** A person who runs `inbox`, `approve` and `reject`. The timeout allows for a caller on a busy machine. */
		approver(owner) {
			const who = ['--owner', owner, '--signing-key', keys[owner].nkey];
			const flags = [...who, '--timeout', '20s'];
			return {
				flags,
				/** The list, once it is not empty. A list takes the whole timeout, so this keeps it short and tries again. */
				inbox: (...args) =>
					until(async () => {
						const {stdout} = await run('inbox', ...who, ...args);
						return !['', '[]'].includes(stdout.trim()) && stdout;
					}),
				run: (args, more = {}) => cli.run([...args, ...flags], {env: {...env, ...more}}),
				terminal: (args, more = {}) => consoleOn(server, [...args, ...flags], {env: {...env, ...more}}),
			};
		},

		/** A person as a library host, whose requests the test decides. */
		async person(owner, {name = 'laptop', key = keys[owner], ...options} = {}) {
			const nc = await connectWith({server: server.url});
			const [streams, envelopes] = [[], []];
			const service = new AgentService({
				nc,
				agent: 'human',
				owner,
				name,
				signingKey: key.signer,
				maxConcurrentPrompts: 50,
				...options,
			});
			afterTest(() => service.stop());
			await service
				.onPrompt(
					(envelope, stream) =>
						new Promise(end => {
							streams.push(stream);
							envelopes.push(envelope);
							stream.signal.addEventListener('abort', end);
						}),
				)
				.start();
			return {service, streams, envelopes, asked: (index = 0) => until(() => streams[index])};
		},

		/** A person at a real console. */
		async console(owner, {args = [], home = undefined} = {}) {
			const flags = ['host', '--owner', owner, '--name', 'laptop', '--signing-key', keys[owner].nkey, ...args];
			const ui = consoleOn(server, flags, {env: {...env, ...(home && {HOME: home})}});
			await ui.waitFor(`hosting human/${owner}/laptop`);
			return ui;
		},
	};
}
