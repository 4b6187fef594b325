// A process that receives: through the built library, or on a bare subscription as a baseline.
import {createPublicKey, hash, verify} from 'node:crypto';
import {connect, createInbox} from '@nats-io/transport-node';
import {discover} from '../../source/library/caller/discover.ts';
import {decodeKey} from '../../source/library/identity/nkey-codec.ts';
import {heartbeatSubjects} from '../../source/library/protocol/subjects.ts';
import {serve} from './serve.js';

const decoder = new TextDecoder();
const parse = ({data}) => JSON.parse(decoder.decode(data));

/** Reads one reply, and calls back for each response chunk. */
let read;
let badBeats = 0;

function publicKeyOf(nkey) {
	const x = Buffer.from(decodeKey('user', nkey)).toString('base64url');
	return createPublicKey({key: {kty: 'OKP', crv: 'Ed25519', x}, format: 'jwk'});
}

/** The least that checks a signature: no syntax, freshness or replay. */
function isSigned({data, headers}, keys) {
	const {account, user, sub, ts, nonce, sig} = JSON.parse(headers.get('Agent-Sender'));
	const digest = hash('sha256', data);
	const text = `AGENT-SENDER-V1\n${account}\n${user}\n${sub}\n${ts}\n${nonce}\n${digest}\n`;
	return verify(null, Buffer.from(text), keys.get(user), Buffer.from(sig, 'base64url'));
}

serve({
	async useLibrary({url, libraryUrl}) {
		const library = await import(libraryUrl);
		const nc = await library.connect({server: url});
		const [agent] = await library.discover(nc);
		read = async onChunk => {
			for await (const event of await library.prompt(nc, agent, 'go')) if (event.type === 'response') onChunk();
		};
	},

	async useBare({url, target}) {
		const nc = await connect({servers: url});
		read = onChunk =>
			new Promise(resolve => {
				const reply = createInbox();
				nc.subscribe(reply, {
					callback(_, message) {
						if (message.data.length === 0) resolve();
						else if (parse(message).type === 'response') onChunk();
					},
				});
				nc.publish(`agents.prompt.${target.replaceAll('/', '.')}`, '{"prompt":"go"}', {reply});
			});
	},

	/** The clock starts at the first chunk, which leaves out the publisher's preparation. */
	async read() {
		const cpuBefore = process.cpuUsage();
		let chunks = 0;
		let firstAt;
		await read(() => {
			if (chunks++ === 0) firstAt = performance.now();
		});
		const {user, system} = process.cpuUsage(cpuBefore);
		return {chunks, seconds: (performance.now() - firstAt) / 1000, cpuSeconds: (user + system) / 1e6};
	},

	async parseHeartbeats({url}) {
		const nc = await connect({servers: url});
		nc.subscribe(heartbeatSubjects, {callback: (_, message) => parse(message)});
		await nc.flush();
	},

	/** The keys are made ready beforehand, as the console's are by the time that it is measured. */
	async checkHeartbeats({url}) {
		const nc = await connect({servers: url});
		const keys = new Map((await discover(nc)).map(({metadata: {user_nkey: nkey}}) => [nkey, publicKeyOf(nkey)]));
		nc.subscribe(heartbeatSubjects, {
			callback(_, message) {
				parse(message);
				if (!isSigned(message, keys)) badBeats++;
			},
		});
		await nc.flush();
	},

	badBeats: () => badBeats,
});
