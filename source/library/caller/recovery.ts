import type {TrackedInstance} from './instance.js';

/** After an outage agents need time to reconnect too, so we look several times before giving up on one. */
const looksMs = [0, 1200, 3000, 5500];
const giveUpMs = 7000;

/** Settles the doubt about every instance after we were away. Time is passed in. */
export class Recovery {
	#looks = 0;

	constructor(private readonly returnedAt: number) {}

	/** Marks as gone those that have had their chance, and says whom to look for now. */
	step(instances: Iterable<TrackedInstance>, now: number): 'everyone' | string[] | undefined {
		if (this.#looks > looksMs.length || now - this.returnedAt < (looksMs[this.#looks] ?? giveUpMs)) return undefined;
		if (this.#looks++ === 0) return 'everyone';

		const sought: string[] = [];
		for (const instance of instances) {
			if (!instance.isInDoubt) continue;
			// One that was offline before we left has had its chance at the first look.
			if (this.#looks <= looksMs.length && instance.offlineAt === undefined) sought.push(instance.agent.instanceId);
			else {
				instance.isInDoubt = false;
				instance.isGone = true;
			}
		}

		return sought;
	}
}
