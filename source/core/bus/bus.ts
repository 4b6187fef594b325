import {Tracker, type TrackerEvent} from '../../library/caller/tracker.js';
import {type Connection, closeConnection, dial} from '../../library/connection/connect.js';
import {closedForGood, explain} from '../../library/connection/explain.js';
import {disconnected} from '../../library/connection/messages.js';
import {type Signing, signingOf} from '../../library/connection/signing.js';
import {type ConnectionEvent, ConnectionState} from '../../library/connection/state.js';
import type {Failure} from '../../library/protocol/failure.js';
import type {KeptSettings} from '../kept/setting.js';
import {statusSubjectFor} from './filter.js';

const redialMs = 1000;

/** A connection, and what is known of the fleet on it. */
export type BusConnection = {
	readonly nc: Connection;
	readonly tracker: Tracker;
	/** Resolves when the first discovery is over. */
	readonly discovered: Promise<void>;
};

/** If `target` is a full address, its agent is found without waiting for the rest of the fleet. */
export function track(nc: Connection, target?: string): BusConnection {
	const tracker = new Tracker(nc, {askFirst: target === undefined ? undefined : statusSubjectFor(target)});
	return {nc, tracker, discovered: tracker.start()};
}

export type BusEvent =
	| TrackerEvent
	/** `status` is the connection's. `bus update` is news of signing or discovery. */
	| {readonly type: 'status' | 'bus update'}
	/** `dial` is a first connection that failed, `error` comes from a later one, and `closed` is for good. */
	| {readonly type: 'failure'; readonly stage: 'dial' | 'error' | 'closed'; readonly failure: Failure};

const signerOf = (signing?: Signing) => signing?.signs && signing.identity.signer.user;

/** A connection that lasts, from before the first dial to the end. It never stops trying. */
export class Bus {
	status: 'connecting' | 'connected' | 'reconnecting' = 'connecting';
	/** Missing until the first connection. */
	connection?: BusConnection;
	signing?: Signing;
	isDiscovered = false;
	#redial?: NodeJS.Timeout;
	#isClosed = false;

	constructor(
		/** They may be replaced until `open` is called. */
		public settings: KeptSettings,
		private readonly emit: (event: BusEvent) => void,
	) {}

	get isUp(): boolean {
		return this.status === 'connected';
	}

	/** The connection, for something that must be sent now or not at all. */
	require(): BusConnection {
		if (!this.connection || !this.isUp) throw disconnected();
		return this.connection;
	}

	async open(): Promise<void> {
		let nc: Connection;
		try {
			nc = await dial(this.settings);
		} catch (error) {
			if (this.#isClosed) return;
			this.emit({type: 'failure', stage: 'dial', failure: explain(error, this.settings)});
			this.#setStatus('reconnecting');
			this.#redial = setTimeout(() => void this.open(), redialMs);
			return;
		}

		if (this.#isClosed) return closeConnection(nc);
		this.connection = track(nc);
		const {tracker, discovered} = this.connection;
		tracker.on(this.emit);
		ConnectionState.of(nc).on(event => {
			this.#onConnection(nc, event);
			if (event.type === 'up' && !this.isDiscovered) void this.#awaitDiscovery(nc, tracker.refresh());
		});
		this.#onConnection(nc, {type: 'up'});
		await this.#awaitDiscovery(nc, discovered);
	}

	/** Asks again, since the answer can change with a reconnect, and a failure is only cached for a while. */
	async checkSigning(): Promise<void> {
		if (!this.connection || !this.isUp) return;
		const before = signerOf(this.signing);
		this.signing = await signingOf(this.connection.nc);
		if (signerOf(this.signing) !== before) this.emit({type: 'bus update'});
	}

	async close(): Promise<void> {
		this.#isClosed = true;
		clearTimeout(this.#redial);
		this.connection?.tracker.stop();
		if (this.connection) await closeConnection(this.connection.nc);
	}

	/** Counts a discovery as complete only if no outage cut it short, since absent agents may then just be unheard. */
	async #awaitDiscovery(nc: Connection, discovery: Promise<void>): Promise<void> {
		const state = ConnectionState.of(nc);
		const {outages} = state;
		await discovery;
		if (state.outages > outages) return;
		this.isDiscovered = true;
		this.emit({type: 'bus update'});
	}

	#onConnection(nc: Connection, event: ConnectionEvent): void {
		if (this.#isClosed) return;
		if (event.type === 'up') {
			this.#setStatus('connected');
			void this.checkSigning();
		} else if (event.type === 'down') this.#setStatus('reconnecting');
		else if (event.type === 'error') {
			this.emit({type: 'failure', stage: 'error', failure: explain(event.error, this.settings)});
		} else if (event.type === 'closed') {
			this.emit({type: 'failure', stage: 'closed', failure: closedForGood(nc, event.error)});
		}
	}

	#setStatus(status: 'connected' | 'reconnecting'): void {
		if (status === this.status) return;
		this.status = status;
		this.emit({type: 'status'});
	}
}
