// The background process on its own bus, by the convention that the console speaks with any controller.
import path from 'node:path';
import type {Connection} from '../../library/connection/connect.js';
import {AgentService} from '../../library/host/agent-service.js';
import type {ExtraEndpoint} from '../../library/host/options.js';
import {Failure, messageOf, RequestRejectedError} from '../../library/protocol/failure.js';
import {type JsonObject, parseObject} from '../../library/protocol/json.js';
import {withCachedAdapter} from '../coding-agents/adapters.js';
import {agentNamed, agentNames} from '../coding-agents/agents/known.js';
import {whyUnavailable} from '../coding-agents/installed.js';
import {type Project, realFolder} from '../coding-agents/project.js';
import type {Log} from '../programs/log.js';
import type {ProjectAgents} from './agents.js';
import type {RunSession} from './messages.js';

const place = {agent: 'controller', owner: 'run', name: 'project'};

export const controllerAddress = Object.values(place).join('/');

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

/** The command of the agent with this name, or else of the project's first. */
function commandOf(name: unknown, agents: ProjectAgents): RunSession['command'] {
	const running = agents.list().find(each => name === undefined || each.name === name);
	if (running) return running.command;
	const known = agentNamed(String(name));
	if (!known) throw new Failure('invalid', `Name the agent, as one of ${agentNames.join(', ')}.`);
	const kind = withCachedAdapter(known, process.env);
	const problem = whyUnavailable(kind, process.env);
	if (problem) throw new Failure('invalid', problem);
	return kind.command;
}

export async function startController(
	nc: Connection,
	project: Project,
	agents: ProjectAgents,
	log: Log,
): Promise<void> {
	async function spawn({agent, cwd = '.'}: JsonObject): Promise<object> {
		const folder = realFolder(path.resolve(project.folder, String(cwd)));
		return describe(await agents.add({command: commandOf(agent, agents), folder}));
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
