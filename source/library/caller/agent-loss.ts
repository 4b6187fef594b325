import type {Agent} from '../protocol/agent.js';
import type {Instance} from './instance.js';
import type {Tracker} from './tracker.js';

/** Discovery may still be under way when a prompt is sent, so instances found this soon may have taken it. */
const foundLateMs = 2000;

/** How many of the instances that may hold a prompt are offline. The queue group does not say which took it. */
export type Loss = 'none' | 'some' | 'all';

// Until one beat is heard its interval is a guess, and that must not cut off a slow beater's long reply.
const isLost = ({liveness, isGone, beats}: Instance): boolean => liveness === 'offline' && (isGone || beats.length > 0);

/** Watches over the instances that may be answering a prompt, until the returned function is called. */
export function watchForLoss(tracker: Tracker, agent: Agent, onChange: (loss: Loss) => void): () => void {
	const sentAt = performance.now();
	const candidates = new Set<Instance>(tracker.at(agent.address).filter(({liveness}) => liveness !== 'offline'));
	let loss: Loss = 'none';

	const unwatch = tracker.watch(() => [agent.address]);
	const unlisten = tracker.on(event => {
		if (event.type !== 'liveness' || event.instance.agent.address !== agent.address) return;
		if (event.instance.liveness === 'unknown') return;
		if (event.previous === undefined && performance.now() - sentAt < foundLateMs) candidates.add(event.instance);
		const offline = [...candidates].filter(isLost).length;
		const current = offline === 0 ? 'none' : offline < candidates.size ? 'some' : 'all';
		if (current === loss) return;
		loss = current;
		onChange(loss);
	});
	return () => {
		unwatch();
		unlisten();
	};
}
