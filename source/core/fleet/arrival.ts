import type {Instance} from '../../library/caller/instance.js';
import type {Tracker} from '../../library/caller/tracker.js';

/** The next wanted instance that appears or changes its liveness. Nothing if `patience` resolves first. */
export function arrivalOf(
	tracker: Tracker,
	isWanted: (instance: Instance) => boolean,
	patience?: Promise<unknown>,
): Promise<Instance | undefined> {
	let stop: () => void;
	return new Promise<Instance | undefined>(resolve => {
		stop = tracker.on(event => event.type === 'liveness' && isWanted(event.instance) && resolve(event.instance));
		void patience?.then(() => resolve(undefined));
	}).finally(() => stop());
}
