import {inboxKey} from '../history/records.js';
import {Failure} from '../protocol/failure.js';
import {Transcript} from '../transcript/transcript.js';
import {Thread} from './thread.js';
import type {World} from './world.js';

const over = (): Failure => new Failure('invalid', 'These requests are over, so nothing can be sent from here.');

/** The inbox's past: who asked, and what was answered. Its draft holds replies that were never sent. */
export class Archive extends Thread {
	readonly title = 'earlier requests';

	constructor(world: World) {
		super(world, inboxKey, new Transcript('', world.look, world.history?.reader(inboxKey)));
	}

	submit(): void {
		throw over();
	}

	protected fileLimit(): number {
		throw over();
	}
}
