// The background process on its own bus, by the convention that the console speaks with any controller.
import path from 'node:path';
import type {Connection} from '../../library/connection/connect.js';
import {AgentService} from '../../library/host/agent-service.js';
import type {ExtraEndpoint} from '../../library/host/options.js';
import {Failure, messageOf, RequestRejectedError} from '../../library/protocol/failure.js';
import {type JsonObject, parseObject} from '../../library/protocol/json.js';
import {kindOf} from '../coding-agents/agents/known.js';
import {type Project, realFolder} from '../coding-agents/project.js';
import type {Log} from '../programs/log.js';
import {TaskFiles} from '../tasks/task.js';
import type {ProjectAgents} from './agents.js';
import {commandOf} from './commands.js';
import {controllerPlace as place, type RunSession} from './messages.js';

const endpoint = (verb: string, handle: (request: JsonObject) => Promise<object>): ExtraEndpoint => ({
	name: verb,
	subject: ['agents', verb, ...Object.values(place)].join('.'),
	async handler({data}) {
		try {
			return JSON.stringify(await handle(parseObject(data) ?? {}));
		} catch (error) {
			// Only the person is on this bus, so they may read the remedy.
			throw error instanceof Failure ? new RequestRejectedError(400, error.message) : error;
		}
	},
});

const describe = ({address, folder, state}: RunSession) => ({
	session_id: address,
	subject: `agents.prompt.${address.replaceAll('/', '.')}`,
	cwd: folder,
	active_request: state !== 'idle',
});

export async function startController(
	nc: Connection,
	project: Project,
	agents: ProjectAgents,
	log: Log,
): Promise<void> {
	async function spawn({agent, cwd = '.'}: JsonObject): Promise<object> {
		const folder = realFolder(path.resolve(project.folder, String(cwd)));
		const task = new TaskFiles(project).at(folder);
		// A known agent's program may have moved since its task began.
		const {command, mode} = task && !kindOf(task.command).release ? task : commandOf(agent, agents.list());
		return describe(await agents.add({command, mode, folder}));
	}

	async function stop({session_id}: JsonObject): Promise<object> {
		if (await agents.remove(String(session_id))) return {ok: true, session_id};
		throw new RequestRejectedError(404, 'no session has that id');
	}

	const list = async (): Promise<object> => ({sessions: agents.list().map(describe)});
	const service = new AgentService({
		nc,
		...place,
		description: 'The background process of run.',
		extraMetadata: {role: 'controller'},
		extraEndpoints: [endpoint('spawn', spawn), endpoint('stop', stop), endpoint('list', list)],
		onError: error => log(messageOf(error)),
	});
	await service.onPrompt((_, stream) => stream.send('I only start and stop agents.')).start();
}
