import type {Tracker} from '../../library/caller/tracker.js';

/** The ping budget can reach this many every two seconds, with room to spare. */
const fewAddresses = 10;

/** Pings these addresses urgently while they are few, and at the slower pace once they are more. */
export function watchWithinBudget(tracker: Tracker, addresses: () => ReadonlySet<string>): void {
	const areFew = (): boolean => addresses().size <= fewAddresses;
	tracker.watch(() => (areFew() ? addresses() : []));
	tracker.watch(() => (areFew() ? [] : addresses()), {isUrgent: false});
}
