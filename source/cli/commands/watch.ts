import {compileFilter, searchText} from '../../core/bus/filter.js';
import {watchWithinBudget} from '../../core/fleet/watching.js';
import {safeLine} from '../../core/text/safe.js';
import type {Instance} from '../../library/caller/instance.js';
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
	/** Hears of the tracker before it starts. */
	onTracker?(nc: Connection, tracker: Tracker): void;
};

function report({agent: {address, instanceId}, liveness}: Instance, isJson: boolean): void {
	const time = new Date().toISOString();
	if (isJson) printJson({event: liveness, address, instanceId, time});
	else print(`${time}  ${liveness.padEnd(7)}  ${safeLine(`${address}  ${instanceId}`, 600)}\n`);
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

function follow(nc: Connection, tracker: Tracker, {filter, isJson, onTracker}: WatchOptions): Promise<never> {
	onTracker?.(nc, tracker);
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
				report(event.instance, isJson);
			} else if (event.type === 'forgotten' && tracker.at(event.instance.agent.address).length === 0) {
				addresses.delete(event.instance.agent.address);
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
