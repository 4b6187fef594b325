import {inboxKey} from '../../core/history/records.js';
import {Failure} from '../../library/protocol/failure.js';
import {Transcript} from '../transcript/transcript.js';
import type {Services} from './services.js';
import {Thread} from './thread.js';

const over = (): Failure => new Failure('invalid', 'These requests are over, so nothing can be sent from here.');

/** The inbox's past: who asked, and what was answered. Its draft holds replies that were never sent. */
export class Archive extends Thread {
	readonly title = 'earlier requests';

	constructor(services: Services) {
		super(services, inboxKey, new Transcript('', services.display, services.history?.reader(inboxKey)));
	}

	submit(): void {
		throw over();
	}

	protected fileLimit(): number {
		throw over();
	}
}
