import {setTimeout as sleep} from 'node:timers/promises';
import {isController, listSessions, type SpawnedSession, spawnSession, stopSession} from '../../core/bus/controller.js';
import {arrivalOf} from '../../core/fleet/arrival.js';
import {isLive} from '../../core/fleet/running.js';
import {safeLine} from '../../core/text/safe.js';
import {dotted} from '../../core/text/words.js';
import type {Agent} from '../../library/protocol/agent.js';
import {Failure} from '../../library/protocol/failure.js';
import type {JsonObject} from '../../library/protocol/json.js';
import type {App} from '../state/app.js';
import type {Action, Context} from './action.js';

const appearMs = 15_000;

/** The selected agent if it is a controller, and otherwise the bus's only one. */
function findController({fleet, bus}: App): Agent | undefined {
	const selected = fleet.selected?.agent;
	if (selected && isController(selected)) return selected;
	const all = bus.connection?.tracker.instances.filter(each => isLive(each) && isController(each.agent));
	return all?.length === 1 ? all[0]?.agent : undefined;
}

const noController = 'Select a controller in the fleet first.';
const needsController = ({app}: Context): string | false => !findController(app) && noController;

function requireController(app: App): Agent {
	const controller = findController(app);
	if (!controller) throw new Failure('invalid', noController);
	return controller;
}

/** `/srv/my app model=opus max_turns=5`. The folder is on the controller's machine, so `~` is left alone. */
export function parseSpawn(argument: string): JsonObject {
	const [cwd = '', ...pairs] = argument.split(/\s+(?=[a-z_]+=)/);
	const settings: JsonObject = {cwd: cwd.replace(/^cwd=/, '').replace(/^(["'])(.*)\1$/, '$2')};
	for (const pair of pairs) {
		const [, key = '', value = ''] = /^([^=]+)=(.*)$/s.exec(pair) ?? [];
		const isNumber = key === 'max_lifetime_s' || key === 'max_turns';
		if (isNumber && !/^\d+$/.test(value)) throw new Failure('invalid', `${key} must be a whole number.`);
		settings[key] = isNumber ? Number(value) : key === 'allowed_tools' ? value.split(/\s*,\s*/) : value;
	}

	return settings;
}

const agentOf = (app: App, {subject}: SpawnedSession): Agent | undefined =>
	app.bus.connection?.tracker.instances.find(each => isLive(each) && each.agent.prompt?.subject === subject)?.agent;

function openSession(app: App, session: SpawnedSession): void {
	const agent = agentOf(app, session);
	if (!agent) throw new Failure('unreachable', `Session ${session.session_id} has not appeared on the bus.`);
	app.focus.open(app.fleet.conversationAt(agent.address));
}

async function spawn({app}: Context, settings: JsonObject): Promise<void> {
	const {nc, tracker} = app.bus.require();
	const controller = requireController(app);
	const {acts} = app;
	app.notices.say(`Asking ${controller.address} to spawn…`);
	const session = await spawnSession(nc, controller, settings);
	void tracker.refresh();
	if (!agentOf(app, session))
		await arrivalOf(
			tracker,
			({agent}) => agent.prompt?.subject === session.subject,
			sleep(appearMs, undefined, {ref: false}),
		);
	// If the person has moved on, their keys must not be redirected.
	if (app.acts === acts) openSession(app, session);
	app.notices.say(`Spawned ${session.session_id}.`);
}

async function pickSession(
	app: App,
	verb: string,
	pick: (session: SpawnedSession, controller: Agent) => void,
): Promise<void> {
	const controller = requireController(app);
	const {acts} = app;
	const sessions = await listSessions(app.bus.require().nc, controller);
	const text = (value: unknown): string | false => typeof value === 'string' && safeLine(value);
	if (sessions.length === 0) app.notices.say(`${controller.address} has no sessions.`);
	else if (app.acts !== acts) app.notices.say(`Sessions: ${sessions.map(each => each.session_id).join(', ')}`);
	else {
		const choices = sessions.map(session => ({
			label: safeLine(session.session_id),
			detail: dotted(text(session.cwd), text(session.model), session.active_request === true && 'busy'),
			pick: () => pick(session, controller),
		}));
		app.focus.overlay = {
			type: 'picker',
			title: `${verb} a session of ${safeLine(controller.address)}`,
			choices,
			index: 0,
		};
	}
}

function confirmStop(app: App, controller: Agent, sessionId: string): void {
	app.focus.overlay = {
		type: 'confirm',
		question: safeLine(`Stop session ${sessionId} of ${controller.address}?`, 400),
		async onYes() {
			await stopSession(app.bus.require().nc, controller, sessionId);
			app.notices.say(`Stopped ${sessionId}.`);
		},
	};
}

export const controllerActions: Action[] = [
	{
		description: 'list the sessions that were spawned',
		command: 'sessions',
		unavailable: needsController,
		run: ({app}) => pickSession(app, 'Open', session => openSession(app, session)),
	},
	{
		description: 'start an agent in a folder',
		command: 'spawn',
		argument: '<cwd> [key=value…]',
		unavailable: needsController,
		run: (context, argument) => spawn(context, parseSpawn(argument)),
	},
	{
		description: 'stop a session that was spawned',
		command: 'stop',
		argument: '[session]',
		unavailable: needsController,
		run: ({app}, sessionId) =>
			sessionId === ''
				? pickSession(app, 'Stop', (session, controller) => confirmStop(app, controller, session.session_id))
				: confirmStop(app, requireController(app), sessionId),
	},
];
