import {readdirSync, readFileSync} from 'node:fs';
import {headers} from '@nats-io/transport-node';
import {describe, expect, test} from 'vitest';
import {request} from '../../../source/library/connection/messages.js';
import {discover, prompt} from '../../../source/library/index.js';
import {decodeHeartbeat} from '../../../source/library/protocol/heartbeat.js';
import {follow, lookUp, track} from '../../support/caller.js';
import {startServer} from '../../support/nats.js';
import {connectWith} from '../../support/secure-servers.js';
import {hasShared, sharedPath} from '../../support/shared.js';
import {until} from '../../support/wait.js';

type Captured = {subject: string; reply: string | null; headers: Record<string, string[]> | null; payload: string};
type Connection = Awaited<ReturnType<typeof connectWith>>;

const files = hasShared ? readdirSync(sharedPath('captures')).filter(name => name.endsWith('.json')) : [];
test.skipIf(!hasShared)('the shared captures are there', () => expect(files).not.toEqual([]));

function publish(nc: Connection, subject: string, message: Captured) {
	const block = headers();
	for (const [name, [value]] of Object.entries(message.headers ?? {})) block.set(name, value);
	nc.publish(subject, message.payload, {headers: message.headers ? block : undefined});
}

/** Plays the agent's side of a scenario to the next request. Gives what the caller sent. */
async function play(nc: Connection, [first, ...rest]: Captured[]) {
	const heard: string[] = [];
	async function run(reply: string) {
		for (const message of rest) {
			if (message.subject === first.reply) publish(nc, reply, message);
			else await until(() => heard.length > 1);
		}
	}

	for (const {subject} of [first, ...rest].filter(each => each.subject !== first.reply)) {
		nc.subscribe(subject, {
			callback: (_error, message) => void (heard.push(message.string()) === 1 && run(`${message.reply}`)),
		});
	}

	await nc.flush();
	return heard;
}

describe.concurrent.each(files)('%s', file => {
	const {scenarios} = JSON.parse(readFileSync(sharedPath(`captures/${file}`), 'utf8'));
	const {info, heartbeat, status, ...streams} = scenarios as Record<string, Captured[]>;
	const record = JSON.parse(info[1].payload);

	async function setUp() {
		const server = await startServer();
		const [peer, nc] = [await connectWith({server: server.url}), await connectWith({server: server.url})];
		await play(peer, info);
		return {peer, nc};
	}

	test.concurrent('heartbeat, info and status', async () => {
		const {peer, nc} = await setUp();
		const {get} = await track(nc);
		publish(peer, heartbeat[0].subject, heartbeat[0]);
		const instance = await until(() => get({instanceId: record.id}));
		const intervalMs = JSON.parse(heartbeat[0].payload).interval_s * 1000;
		expect(instance).toMatchObject({
			liveness: 'online',
			trust: 'unsigned',
			intervalMs,
			agent: {metadata: record.metadata},
		});
		expect(instance.agent.address).toBe([record.metadata.agent, ...heartbeat[0].subject.split('.').slice(3)].join('/'));

		peer.subscribe('$SRV.INFO.agents', {callback: (_error, message) => void message.respond(info[1].payload)});
		await play(peer, status);
		expect(await discover(nc)).toEqual([instance.agent]);
		const subject = `${instance.agent.endpoints.find(({name}) => name === 'status')?.subject}`;
		const reply = await request(nc, subject, {timeoutMs: 5000});
		expect(reply && decodeHeartbeat(reply.data)?.instanceId).toBe(record.id);
	});

	for (const [name, messages] of Object.entries(streams)) {
		test.concurrent(name, async () => {
			const {peer, nc} = await setUp();
			const heard = await play(peer, messages);
			const agent = await lookUp(nc, record.id);
			const [first, ...rest] = messages;
			// One scenario sent broken JSON, which our caller can only send as the text of a prompt.
			const sent = name === 'error_400' ? {prompt: first.payload} : JSON.parse(first.payload);
			const attachments = sent.attachments?.map(each => ({...each, content: Buffer.from(each.content, 'base64')}));
			const isRefusedHere = attachments && !agent.prompt?.attachmentsOk;
			if (isRefusedHere) await expect(prompt(nc, agent, sent.prompt, {attachments})).rejects.toThrow('attachments');
			const reply = follow(await prompt(nc, agent, sent.prompt, isRefusedHere ? {} : {attachments}));

			const answer = rest.find(({subject}) => subject !== first.reply)?.payload;
			if (answer) expect(await (await reply.query()).answer(answer)).toBe('sent');
			const failure = await reply.ended;
			const error = rest.find(message => message.headers)?.headers;
			const code = Number(error?.['Nats-Service-Error-Code']);
			if (error) expect(failure).toMatchObject({code, description: error['Nats-Service-Error'][0]});
			else expect(failure).toBeUndefined();

			const chunks = rest.filter(({payload}) => payload.startsWith('{')).map(({payload}) => JSON.parse(payload));
			const expected = chunks.map(({type, data}) => {
				if (type === 'query') return {type, query: {id: data.id, prompt: data.prompt, canAnswer: true}};
				if (type === 'status') return {type, status: data};
				const received = (data.attachments ?? []).map(each => ({
					...each,
					content: Buffer.from(each.content, 'base64'),
				}));
				return {type, text: data.text ?? data, attachments: received};
			});
			expect(reply.events).toMatchObject(expected);
			expect(heard[0].startsWith('{') ? JSON.parse(heard[0]) : {prompt: heard[0]}).toEqual(
				isRefusedHere ? {prompt: sent.prompt} : sent,
			);
			expect(heard[1]).toBe(answer);
		});
	}
});
