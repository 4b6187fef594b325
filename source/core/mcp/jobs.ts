import {Failure} from '../../library/protocol/failure.js';
import {safeLine} from '../text/safe.js';
import type {Job} from './job.js';

export const maxJobs = 256;

const noSuchCalls = (ids: readonly string[]): string =>
	`No call has the ID ${safeLine(ids.map(id => `"${id}"`).join(' or '), 2000)}. See list_agent_calls.`;

/** The calls that an assistant has started, in that order. */
export class Jobs {
	readonly #byId = new Map<string, Job>();
	readonly #waiters = new Set<() => void>();
	#starting = 0;

	constructor(private readonly onChange: (job: Job) => void) {}

	get all(): Job[] {
		return [...this.#byId.values()];
	}

	get open(): Job[] {
		return this.all.filter(({endedAt}) => !endedAt);
	}

	get(id: string): Job {
		const job = this.#byId.get(id);
		if (job) return job;
		throw new Failure('invalid', noSuchCalls([id]));
	}

	/** Those of the calls that are tracked, and a warning about the others. It throws only if none is. */
	find(ids: readonly string[]): {jobs: Job[]; warnings?: string[]} {
		const jobs = [...new Set(ids)].flatMap(id => this.#byId.get(id) ?? []);
		const unknown = ids.filter(id => !this.#byId.has(id));
		if (jobs.length === 0) throw new Failure('invalid', noSuchCalls(unknown));
		return {jobs, warnings: unknown.length > 0 ? [noSuchCalls(unknown)] : undefined};
	}

	/** At the limit, a call that has ended makes room. If all are open, nothing is started. */
	async add(start: () => Promise<Job>): Promise<Job> {
		if (this.open.length + this.#starting >= maxJobs) {
			throw new Failure('invalid', `${maxJobs} calls are open, so nothing was sent. Wait for some, or cancel them.`);
		}

		this.#starting++;
		try {
			const job = await start();
			this.#byId.set(job.id, job);
			job.onChange = () => this.changed(job);
			if (this.#byId.size > maxJobs) this.#dropOldest();
			this.changed(job);
			return job;
		} finally {
			this.#starting--;
		}
	}

	changed(job: Job): void {
		this.onChange(job);
		for (const waiter of this.#waiters) waiter();
	}

	/** Resolves once the condition holds, the time is up, or the signal aborts. */
	until(condition: () => boolean, ms: number, signal: AbortSignal): Promise<void> {
		return new Promise(resolve => {
			const finish = (): void => {
				clearTimeout(timer);
				this.#waiters.delete(check);
				signal.removeEventListener('abort', finish);
				resolve();
			};

			const check = (): void => void ((signal.aborted || condition()) && finish());
			const timer = setTimeout(finish, Math.max(0, ms));
			this.#waiters.add(check);
			signal.addEventListener('abort', finish);
			check();
		});
	}

	async close(reason: string): Promise<void> {
		// A client that has closed our input soon follows that with a signal.
		await Promise.all(this.open.map(job => job.cancel(reason, 1000)));
		for (const job of this.all) job.folder.remove();
	}

	/** A result that has not been collected goes only if no other can. */
	#dropOldest(): void {
		const ended = this.all.filter(({endedAt}) => endedAt).sort((a, b) => Number(a.endedAt) - Number(b.endedAt));
		const oldest = ended.find(({isCollected}) => isCollected) ?? ended[0];
		oldest?.folder.remove();
		if (oldest) this.#byId.delete(oldest.id);
	}
}
