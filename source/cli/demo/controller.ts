import {type ExtraEndpoint, RequestRejectedError} from '../../library/index.js';
import {parseObject} from '../../library/protocol/json.js';
import {type Script, scriptedService} from './script.js';
import {DemoSession} from './session.js';

type Fields = Readonly<Record<string, unknown>>;

const name = 'control';
const maxSessions = 20;
const usage = 'I start and stop other agents. Select me, press `:` for the palette, and choose spawn, list or stop.';

const endpoint = (verb: string, handle: (request: Fields) => Fields | Promise<Fields>): ExtraEndpoint => ({
	name: verb,
	subject: `agents.${verb}.controller.scripted.${name}`,
	async handler({data}) {
		const request = data.length === 0 ? {} : parseObject(data);
		if (!request) throw new RequestRejectedError(400, 'the request must be a JSON object');
		return JSON.stringify(await handle(request));
	},
});

export const controller: Script = async context => {
	const nc = await context.connect();
	const sessions = new Map<unknown, DemoSession>();

	async function end(session: DemoSession): Promise<void> {
		const id = session.settings.session_id;
		// A later session may have taken the id of one that was stopped early.
		if (sessions.get(id) === session) sessions.delete(id);
		await session.service.stop();
	}

	async function spawn(request: Fields): Promise<Fields> {
		const session = new DemoSession(context, nc, request);
		const {session_id: id, max_lifetime_s: lifetime} = session.settings;
		if (id === name || sessions.has(id)) throw new RequestRejectedError(409, `the id ${id} is taken`);
		if (sessions.size >= maxSessions) throw new RequestRejectedError(429, 'too many sessions; stop one first');
		sessions.set(id, session);
		await session.service.start().catch(async () => {
			await end(session);
			throw new RequestRejectedError(400, 'the session did not start');
		});
		if (lifetime > 0) setTimeout(() => end(session), lifetime * 1000).unref();
		return {...session.describe(), instance_id: session.service.instanceId};
	}

	async function stop({session_id}: Fields): Promise<Fields> {
		if (typeof session_id !== 'string') throw new RequestRejectedError(400, 'session_id is required');
		const session = sessions.get(session_id);
		if (!session) throw new RequestRejectedError(404, 'no session has that id');
		await end(session);
		return {ok: true, session_id};
	}

	const list = (): Fields => ({
		sessions: [...sessions.values()].map(each => ({...each.describe(), ...each.activity()})),
	});

	const service = scriptedService(context, {
		nc,
		agent: 'controller',
		name,
		description: 'Spawn, list and stop its sessions from the palette. Each one joins the fleet as an agent.',
		extraMetadata: {role: 'controller'},
		extraEndpoints: [endpoint('spawn', spawn), endpoint('stop', stop), endpoint('list', list)],
	});
	await service.onPrompt((_envelope, stream) => stream.send(usage)).start();
};
