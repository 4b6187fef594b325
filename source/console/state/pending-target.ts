import type {BusConnection} from '../../core/bus/bus.js';
import {findRecipient, matchTarget, type Recipient, TargetFailure} from '../../core/bus/targets.js';
import {arrivalOf} from '../../core/fleet/arrival.js';
import {safeLine} from '../../core/text/safe.js';
import type {Instance} from '../../library/caller/instance.js';
import {Failure} from '../../library/protocol/failure.js';
import {Viewport} from '../../tui/viewport.js';
import {Draft} from './draft.js';
import type {Services} from './services.js';
import type {Thread} from './thread.js';

/** Stands in for the target given on the command line until it is found, so that typing can begin at once. */
export class PendingTarget implements Thread {
	readonly title: string;
	readonly draft: Draft;
	readonly viewport = new Viewport({blocks: () => []});
	readonly whyNoSending: string;
	/** How many addresses it matches, if several. */
	matches = 0;
	isWanted = true;

	constructor(
		services: Services,
		readonly target: string,
	) {
		this.title = safeLine(target);
		this.draft = new Draft(services, `target:${encodeURIComponent(target)}`);
		this.whyNoSending = `${this.title} is not one agent on the bus yet, so nothing was sent.`;
	}

	/** Waits for as long as nothing matches. Gives nothing if several addresses do. */
	async find(connection: BusConnection): Promise<Recipient | undefined> {
		const {tracker} = connection;
		const isMatch = ({agent, liveness}: Instance): boolean =>
			liveness === 'online' && matchTarget([agent], this.target).length > 0;
		// One that comes late may not be alone, so each try has a discovery of its own.
		for (let {discovered} = connection; ; discovered = tracker.refresh()) {
			try {
				return await findRecipient({...connection, discovered}, this.target);
			} catch (error) {
				if (!(error instanceof Failure)) throw error;
				if (error instanceof TargetFailure) this.matches = error.matches;
			}

			if (this.matches === 0) await arrivalOf(tracker, isMatch);
			if (this.matches > 0 || !this.isWanted) return undefined;
		}
	}

	/** Moves what was typed here to where it can be sent. Says whether there was any. */
	handOver({draft}: Thread): boolean {
		const {text} = this.draft.take();
		this.draft.save();
		draft.restore({text});
		return text !== '';
	}
}
