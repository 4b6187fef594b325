import type {NatsConnection} from '@nats-io/transport-node';
import type {Instance} from '../../library/caller/instance.js';
import type {Tracker} from '../../library/caller/tracker.js';
import {ConnectionState} from '../../library/connection/state.js';
import {type PollListeners, StatsPoller} from './poller.js';
import {isRunning} from './running.js';
import {maxAskedSingly} from './snapshot.js';

const pollMs = 5000;
const tickMs = 500;
/** The ping budget can reach this many every two seconds, with room to spare. */
const fewAddresses = 10;

/** Pings these addresses urgently while they are few, and at the slower pace once they are more. */
export function watchWithinBudget(tracker: Tracker, addresses: () => ReadonlySet<string>): void {
	const areFew = (): boolean => addresses().size <= fewAddresses;
	tracker.watch(() => (areFew() ? addresses() : []));
	tracker.watch(() => (areFew() ? [] : addresses()), {isUrgent: false});
}

/** Reads the statistics of these instances until the process ends: one by one while few run, and else by sweeps. */
export function keepReading(
	nc: NatsConnection,
	tracker: Tracker,
	wanted: ReadonlySet<Instance>,
	listeners: PollListeners,
): void {
	const poller = new StatsPoller(nc, tracker, {
		...listeners,
		onStats: (instance, stats) => wanted.has(instance) && listeners.onStats(instance, stats),
	});
	setInterval(() => {
		if (!ConnectionState.of(nc).isUp) return;
		const running = [...wanted].filter(isRunning);
		if (running.length > maxAskedSingly) poller.sweep(performance.now());
		else poller.poll(running, pollMs, performance.now());
	}, tickMs).unref();
}
