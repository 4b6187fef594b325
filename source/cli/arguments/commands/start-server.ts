import {Failure} from '../../../library/protocol/failure.js';
import {define} from '../command.js';
import {trustedKeysFrom} from '../trust-flags.js';
import {countOf} from '../values.js';

export const startServer = define({
	name: 'start-server',
	maxInput: 0,
	summary: 'run a server here for the keys that you trust',
	about: `Run nats-server on this machine's loopback, with the users and permissions of
trust --server-config, until you stop it. If you trust no key yet, it makes one
for you. It saves your login as the context agent-console.`,
	notes: `Start it again after a change to the key list. For a server that other machines
reach, run nats-server yourself, with TLS.`,
	flags: {port: {value: '<n>', help: 'the port to listen on (default 4222)'}},
	examples: ['agent-console start-server'],
	exitCodes: {2: 'bad usage, a broken key list, or no nats-server 2.10', 3: 'the server did not start, or stopped'},
	async run({flags}) {
		const port = countOf(flags.port, '--port') ?? 4222;
		if (port > 65_535) throw new Failure('invalid', '--port must be at most 65535.');
		return (await import('../../commands/start-server.js')).runStartServer(trustedKeysFrom({}), port);
	},
});
