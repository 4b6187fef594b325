import type {Workload} from '../../library/protocol/workload.js';
import {ageText} from '../fleet/wording.js';
import type {Log} from './log.js';

const maxPeriodMs = 5000;
const minPeriodMs = 250;

/** Logs each prompt once when it gets stuck. Returns the way to stop. */
export function logStuck(
	service: {readonly workload: Workload},
	describe: (key?: string) => string,
	log: Log,
): () => void {
	const {stuckAfterMs = 0} = service.workload;
	let told = new Set<string>();
	const look = (): void => {
		const {calls, queued} = service.workload;
		const stuck = calls.filter(({state, silentMs = 0}) => state === 'running' && silentMs >= stuckAfterMs);
		for (const {id, from, silentMs} of stuck.filter(call => !told.has(call.id))) {
			log(
				`${describe(from)}: ${id} is stuck, silent for ${ageText(silentMs)}, with ${queued} queued. To stop it: agent-console cancel ${id}`,
			);
		}

		told = new Set(stuck.map(({id}) => id));
	};

	const timer = setInterval(look, Math.max(minPeriodMs, Math.min(maxPeriodMs, stuckAfterMs / 4))).unref();
	return () => clearInterval(timer);
}
