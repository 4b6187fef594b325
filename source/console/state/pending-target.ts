import {isNamedBy, matchTarget} from '../../core/bus/filter.js';
import {safeLine} from '../../core/text/safe.js';
import type {Agent} from '../../library/protocol/agent.js';
import {Failure} from '../../library/protocol/failure.js';
import {Transcript} from '../transcript/transcript.js';
import type {Services} from './services.js';
import {Thread} from './thread.js';

/** Stands in for the target given on the command line until it is found, so that typing can begin at once. */
export class PendingTarget extends Thread {
	readonly title: string;
	/** How many addresses the target matched at the last look. */
	matches = 0;

	constructor(
		services: Services,
		readonly target: string,
	) {
		super(services, `target:${encodeURIComponent(target)}`, new Transcript('', services.display));
		this.title = safeLine(target);
	}

	/** A filter can be called unambiguous only once everyone has answered. */
	look(): Agent | undefined {
		const {connection, isDiscovered} = this.services.bus;
		const agents = connection?.tracker.instances.map(({agent}) => agent) ?? [];
		if (!isDiscovered) return agents.find(agent => isNamedBy(agent, this.target));
		const found = matchTarget(agents, this.target);
		this.matches = found.length;
		return found.length === 1 ? found[0] : undefined;
	}

	/** Moves what was typed here to where it can be sent. Says whether there was any. */
	handOver(thread: Thread): boolean {
		const {text} = this.takeDraft();
		this.saveDraft();
		thread.restore({text, files: []});
		return text !== '';
	}

	submit(): void {
		throw this.#notFound();
	}

	protected fileLimit(): number {
		throw this.#notFound();
	}

	#notFound(): Failure {
		return new Failure('unreachable', `${this.title} is not one agent on the bus yet, so nothing was sent.`);
	}
}
