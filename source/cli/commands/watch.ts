import {compileFilter, searchText} from '../../core/bus/filter.js';
import {isStuck} from '../../core/fleet/load.js';
import type {Stats} from '../../core/fleet/stats.js';
import {keepReading, watchWithinBudget} from '../../core/fleet/watching.js';
import {safeLine} from '../../core/text/safe.js';
import type {Instance, Liveness} from '../../library/caller/instance.js';
import {Tracker} from '../../library/caller/tracker.js';
import type {Connection} from '../../library/connection/connect.js';
import {closedForGood, explainOn} from '../../library/connection/explain.js';
import {ConnectionState} from '../../library/connection/state.js';
import {Failure} from '../../library/protocol/failure.js';
import {type ScriptOptions, whyEmpty, withConnection} from '../script/connection.js';
import {onEndSignal} from '../script/interrupts.js';
import {note, outputLost, print, printJson} from '../script/output.js';

type WatchOptions = ScriptOptions & {
	readonly filter: string;
	/** Hears of the tracker before it starts, and gives what takes the statistics. */
	onTracker?(nc: Connection, tracker: Tracker): {take(instance: Instance, stats?: Stats): void};
};

function report(
	event: Liveness | 'stuck' | 'unstuck',
	{agent: {address, instanceId}}: Instance,
	isJson: boolean,
): void {
	const time = new Date().toISOString();
	if (isJson) printJson({event, address, instanceId, time});
	else print(`${time}  ${event.padEnd(7)}  ${safeLine(`${address}  ${instanceId}`, 600)}\n`);
}

function followConnection(nc: Connection, fail: (failure: Failure) => void): void {
	let lastError: string | undefined;
	ConnectionState.of(nc).on(event => {
		if (event.type === 'down' && !nc.isClosed()) note('The connection broke: reconnecting.');
		if (event.type === 'up') note(`Back on ${nc.getServer()}: connected.`);
		if (event.type === 'closed') fail(closedForGood(nc, event.error));
		if (event.type !== 'error') return;
		const {message} = explainOn(nc, event.error);
		if (message !== lastError) note(message);
		lastError = message;
	});
}

/** Reads the statistics of `instances`, for the lines about being stuck and for the metrics. */
function followWork(nc: Connection, tracker: Tracker, instances: ReadonlySet<Instance>, options: WatchOptions): void {
	const metrics = options.onTracker?.(nc, tracker);
	const stuck = new WeakSet<Instance>();
	const loss = metrics ? 'Requests, errors and prompts are left out of the metrics.' : 'Stuck agents are not shown.';
	keepReading(nc, tracker, instances, {
		onStats(instance, stats) {
			metrics?.take(instance, stats);
			if (!stats?.workload) return;
			const isNow = isStuck({agent: instance.agent, workload: stats.workload});
			if (isNow === stuck.has(instance)) return;
			stuck[isNow ? 'add' : 'delete'](instance);
			report(isNow ? 'stuck' : 'unstuck', instance, options.isJson);
		},
		onDenied: ({message}) => note(`${loss} ${message}`),
	});
}

function follow(nc: Connection, tracker: Tracker, options: WatchOptions): Promise<never> {
	const {filter, isJson} = options;
	const instances = new Set<Instance>();
	followWork(nc, tracker, instances, options);
	const matches = compileFilter(filter);
	const addresses = new Set<string>();
	const problemsTold = new Set<string>();
	watchWithinBudget(tracker, () => addresses);

	return new Promise((_resolve, reject) => {
		followConnection(nc, reject);
		tracker.on(event => {
			if (event.type === 'problem') {
				if (event.kind === 'denied') reject(new Failure('unreachable', event.message));
				else if (!problemsTold.has(event.kind)) note(event.message);
				problemsTold.add(event.kind);
			} else if (event.type === 'liveness' && matches(searchText(event.instance.agent))) {
				addresses.add(event.instance.agent.address);
				instances.add(event.instance);
				report(event.instance.liveness, event.instance, isJson);
			} else if (event.type === 'forgotten') {
				const {address} = event.instance.agent;
				instances.delete(event.instance);
				if (tracker.at(address).length === 0) addresses.delete(address);
			}
		});
		tracker.start().then(() => {
			const isEmpty = addresses.size === 0 && !problemsTold.has('denied') && ConnectionState.of(nc).isUp;
			if (isEmpty) note(`${whyEmpty(nc, filter, tracker.instances.length)}\nStill watching.`);
		}, reject);
	});
}

export function runWatch(options: WatchOptions): Promise<number> {
	const stopped = new Promise<number>(resolve => {
		const stop = (): void => resolve(0);
		onEndSignal(stop);
		outputLost.addEventListener('abort', stop);
	});
	// The process ends with this promise, and takes the connection with it, made or not.
	return Promise.race([stopped, withConnection(options.connect, nc => follow(nc, new Tracker(nc), options))]);
}
