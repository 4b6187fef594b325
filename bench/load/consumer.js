// A process that receives: through the built library, or on a bare subscription as a baseline.
import {connect, createInbox} from '@nats-io/transport-node';
import {heartbeatSubjects} from '../../source/library/protocol/subjects.ts';
import {serve} from './serve.js';

const decoder = new TextDecoder();
const parse = ({data}) => JSON.parse(decoder.decode(data));

/** Reads one reply, and calls back for each response chunk. */
let read;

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
});
