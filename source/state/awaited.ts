import type {Agent} from '../protocol/agent.js';
import {Failure} from '../protocol/failure.js';
import {isNamedBy, matchTarget} from '../protocol/filter.js';
import {safeLine} from '../text/safe.js';
import {Transcript} from '../transcript/transcript.js';
import {Thread} from './thread.js';
import type {World} from './world.js';

/** Stands in for the target given on the command line until it is found, so that typing can begin at once. */
export class Awaited extends Thread {
	readonly title: string;
	/** How many addresses the target matched at the last look. */
	matches = 0;

	constructor(
		world: World,
		readonly target: string,
	) {
		super(world, `target:${encodeURIComponent(target)}`, new Transcript('', world.look));
		this.title = safeLine(target);
	}

	/** A filter can be called unambiguous only once everyone has answered. */
	look(): Agent | undefined {
		const {session, isDiscovered} = this.world.bus;
		const agents = session?.tracker.instances.map(({agent}) => agent) ?? [];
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
