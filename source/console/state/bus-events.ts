import type {BusConnection, BusEvent} from '../../core/bus/bus.js';
import {isController} from '../../core/bus/controller.js';
import type {Hosting} from '../../core/inbox/hosting.js';
import type {Agent} from '../../library/protocol/agent.js';
import type {EarlierCalls} from './earlier-calls.js';
import type {Fleet} from './fleet.js';
import type {Opening} from './opening.js';
import type {Pinned} from './pinned.js';
import type {Polling} from './polling.js';
import type {ProjectState} from './project.js';
import type {Services} from './services.js';

type Followers = Services & {
	readonly fleet: Fleet;
	readonly hosting: Hosting;
	readonly pinned: Pinned;
	readonly polling: Polling;
	readonly opening: Opening;
	readonly earlierCalls: EarlierCalls;
	readonly project?: ProjectState;
	startHosting(): void;
};

/** A clock or a limit is reported again while it is a problem, and is then forgotten. */
const passingMs = 100_000;

const advice = {
	dial: ' Retrying. To look around, run: agent-console demo',
	error: '',
	closed: ' Quit, and start again.',
};

/** Tells the person what has become of the connection. */
function report({notices, bus}: Services, event: BusEvent): void {
	if (event.type === 'problem') {
		notices.raise(event.kind, event.message, event.kind === 'denied' ? undefined : passingMs);
	} else if (event.type === 'failure') {
		const {failure, stage} = event;
		notices.raise('connection', failure.message + advice[stage], stage === 'error' ? passingMs : undefined);
	} else if (event.type === 'status') {
		notices.record(`console ${bus.status}`);
		if (!bus.isUp) return;
		notices.resolve('connection');
		if (notices.current?.reason === 'disconnected') notices.say('Connected again. It is still unsent.');
	}
}

/** Starts all that needs a connection, which then lasts through every outage. */
function onFirstConnection(app: Followers, connection: BusConnection): void {
	const {fleet, hosting} = app;
	const {tracker} = connection;
	tracker.watch(() => (fleet.selected ? [fleet.selected.address] : []));
	// While away, a colleague's exit must show at once, or nobody would take the requests.
	tracker.watch(() => (hosting.awayNote === undefined ? [] : [hosting.address ?? '']));
	tracker.watch(() => fleet.inView.map(({address}) => address), {isUrgent: false});
	app.pinned.watch(connection);
	app.project?.watch(connection);
	app.polling.start(connection);
	void app.opening.findTarget(connection);
	app.earlierCalls.look(performance.now());
}

/** Under `run`, the background process is no agent to talk to, and a task that has been removed stays so. */
const isHidden = ({project}: Followers, agent: Agent): boolean =>
	project !== undefined && (isController(agent) || project.tasks.isRemoved(agent.address));

/** Gives the function that takes the news of the bus into the console's state. */
export function busListener(app: Followers): (event: BusEvent) => void {
	let hasConnected = false;
	return event => {
		if ('instance' in event) {
			if (!isHidden(app, event.instance.agent)) app.fleet.take(event);
			return;
		}

		report(app, event);
		if (event.type !== 'status' && event.type !== 'bus update') return;
		app.fleet.onBusChange();
		if (app.hosting.isWanted) app.startHosting();
		if (app.bus.connection && !hasConnected) {
			hasConnected = true;
			onFirstConnection(app, app.bus.connection);
		}

		app.changed();
	};
}
