import {Bus, type BusConnection, type BusEvent} from '../../../core/bus/bus.js';
import type {Settings} from '../../../library/connection/settings.js';
import {Failure} from '../../../library/protocol/failure.js';
import {note} from '../../script/output.js';

/** The bus, and why it cannot be used whenever that is so. */
export class BusAccess {
	readonly bus: Bus;
	readonly #firstDial: Promise<void>;
	#onDialled: () => void = () => {};
	#cause?: string;

	constructor(settings: Settings) {
		this.#firstDial = new Promise(resolve => {
			this.#onDialled = resolve;
		});
		this.bus = new Bus(settings, event => this.#take(event));
		void this.bus.open();
	}

	get problem(): string | undefined {
		if (this.bus.status !== 'reconnecting') return undefined;
		return `Not connected to the NATS server. ${this.#cause ?? 'The connection broke, and is being tried again.'}`;
	}

	async connection(): Promise<BusConnection> {
		await this.#firstDial;
		if (this.problem) throw new Failure('unreachable', `Nothing was sent. ${this.problem}`, 'disconnected');
		return this.bus.require();
	}

	#take(event: BusEvent): void {
		if (event.type === 'failure' && event.failure.message !== this.#cause) {
			this.#cause = event.failure.message;
			note(this.#cause);
		} else if (event.type === 'status') {
			if (this.bus.isUp) this.#cause = undefined;
			this.#onDialled();
		}
	}
}
