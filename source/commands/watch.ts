import type {Instance} from '../caller/instance.js';
import {Tracker} from '../caller/tracker.js';
import {type Connection, settingsOf} from '../connection/connect.js';
import {explain} from '../connection/explain.js';
import {Link} from '../connection/link.js';
import {Failure} from '../protocol/failure.js';
import {compileFilter, searchText} from '../protocol/filter.js';
import {safeLine} from '../text/safe.js';
import {note, outputLost, print, printJson} from './script/output.js';
import {type ScriptOptions, whyEmpty, withConnection} from './script/session.js';

type WatchOptions = ScriptOptions & {readonly filter: string};

/** The ping budget can reach this many every two seconds, with room to spare. */
const fewAddresses = 10;

function report({agent: {address, instanceId}, liveness}: Instance, isJson: boolean): void {
	const time = new Date().toISOString();
	if (isJson) printJson({event: liveness, address, instanceId, time});
	else print(`${time}  ${liveness.padEnd(7)}  ${safeLine(`${address}  ${instanceId}`, 600)}\n`);
}

function followLink(nc: Connection, fail: (failure: Failure) => void): void {
	const settings = settingsOf(nc);
	let lastError: string | undefined;
	Link.of(nc).on(event => {
		if (event.type === 'down' && !nc.isClosed()) note('The connection broke: reconnecting.');
		if (event.type === 'up') note(`Back on ${nc.getServer()}: connected.`);
		if (event.type === 'closed') fail(new Failure('unreachable', 'The connection was closed for good.'));
		if (event.type !== 'error' || !settings) return;
		const {message} = explain(event.error, settings);
		if (message !== lastError) note(message);
		lastError = message;
	});
}

function follow(nc: Connection, tracker: Tracker, {filter, isJson}: WatchOptions): Promise<never> {
	const matches = compileFilter(filter);
	const addresses = new Set<string>();
	const problemsTold = new Set<string>();
	tracker.watch(() => (addresses.size <= fewAddresses ? addresses : []));
	tracker.watch(() => (addresses.size <= fewAddresses ? [] : addresses), {isUrgent: false});

	return new Promise((_resolve, reject) => {
		followLink(nc, reject);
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
			const isEmpty = addresses.size === 0 && !problemsTold.has('denied') && Link.of(nc).isUp;
			if (isEmpty) note(`${whyEmpty(nc, filter, tracker.instances.length)}\nStill watching.`);
		}, reject);
	});
}

export function runWatch(options: WatchOptions): Promise<number> {
	const stopped = new Promise<number>(resolve => {
		const stop = (): void => resolve(0);
		process.once('SIGINT', stop).once('SIGTERM', stop);
		outputLost.addEventListener('abort', stop);
	});
	// The process ends with this promise, and takes the connection with it, made or not.
	return Promise.race([stopped, withConnection(options.connect, nc => follow(nc, new Tracker(nc), options))]);
}
