import {Tracker, type TrackerEvent} from '../../library/caller/tracker.js';
import {type Connection, closeConnection, dial} from '../../library/connection/connect.js';
import {explain} from '../../library/connection/explain.js';
import {disconnected} from '../../library/connection/messages.js';
import type {Settings} from '../../library/connection/settings.js';
import {type Signing, signingOf} from '../../library/connection/signing.js';
import {type ConnectionEvent, ConnectionState} from '../../library/connection/state.js';
import {messageOf} from '../../library/protocol/failure.js';
import type {Notices} from './notices.js';

const redialMs = 1000;
/** A clock or a limit is reported again while it is a problem, and is then forgotten. */
const passingProblemMs = 100_000;

type Listeners = {
	onTracker(event: TrackerEvent): void;
	/** The connection, the signing or the discovery has changed. */
	onChange(): void;
};

/** The console's connection, from before the first dial to the end. It never stops trying. */
export class Bus {
	status: 'connecting' | 'connected' | 'reconnecting' = 'connecting';
	/** Missing until the first connection. */
	connection?: {readonly nc: Connection; readonly tracker: Tracker};
	signing?: Signing;
	/** Whether the first discovery is over. */
	isDiscovered = false;
	#redial?: NodeJS.Timeout;
	#isClosed = false;

	constructor(
		readonly settings: Settings,
		private readonly notices: Notices,
		private readonly listeners: Listeners,
	) {}

	get isUp(): boolean {
		return this.status === 'connected';
	}

	/** The connection, for something that must be sent now or not at all. */
	require(): {readonly nc: Connection; readonly tracker: Tracker} {
		if (!this.connection || !this.isUp) throw disconnected();
		return this.connection;
	}

	async open(): Promise<void> {
		let nc: Connection;
		try {
			nc = await dial(this.settings);
		} catch (error) {
			if (this.#isClosed) return;
			this.notices.raise('connection', `${messageOf(error)} Retrying. To look around, run: agent-console demo`);
			this.#setStatus('reconnecting');
			this.#redial = setTimeout(() => void this.open(), redialMs);
			return;
		}

		if (this.#isClosed) return closeConnection(nc);
		const tracker = new Tracker(nc);
		this.connection = {nc, tracker};
		tracker.on(event => this.#onTracker(event));
		ConnectionState.of(nc).on(event => this.#onConnection(event));
		const discovered = tracker.start();
		this.#onConnection({type: 'up'});
		await discovered;
		this.isDiscovered = true;
		this.listeners.onChange();
	}

	/** Asks again, since the answer can change with a reconnect, and a failure is only cached for a while. */
	async checkSigning(): Promise<void> {
		if (!this.connection || !this.isUp) return;
		const before = this.signing;
		this.signing = await signingOf(this.connection.nc);
		if (this.signing.signs !== before?.signs) this.listeners.onChange();
	}

	async close(): Promise<void> {
		this.#isClosed = true;
		clearTimeout(this.#redial);
		this.connection?.tracker.stop();
		if (this.connection) await closeConnection(this.connection.nc);
	}

	#onTracker(event: TrackerEvent): void {
		if (event.type !== 'problem') this.listeners.onTracker(event);
		else if (event.kind === 'denied') this.notices.raise('denied', event.message);
		else this.notices.raise(event.kind, event.message, passingProblemMs);
	}

	#onConnection(event: ConnectionEvent): void {
		if (this.#isClosed) return;
		if (event.type === 'error') {
			this.notices.raise('connection', explain(event.error, this.settings).message, passingProblemMs);
		} else if (event.type === 'up') {
			this.notices.resolve('connection');
			if (this.notices.current?.text === disconnected().message)
				this.notices.say('Connected again. It is still unsent.');
			this.#setStatus('connected');
			void this.checkSigning();
		} else if (event.type === 'down') this.#setStatus('reconnecting');
		else if (event.type === 'closed') {
			this.notices.raise('connection', 'The server closed the connection for good. Quit, and start again.');
		}
	}

	#setStatus(status: 'connected' | 'reconnecting'): void {
		if (status === this.status) return;
		this.status = status;
		this.notices.record(`console ${status}`);
		this.listeners.onChange();
	}
}
