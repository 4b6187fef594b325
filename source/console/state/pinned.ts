import path from 'node:path';
import type {BusConnection} from '../../core/bus/bus.js';
import {Pins} from '../../core/fleet/pins.js';
import {isRunning} from '../../core/fleet/running.js';
import {watchWithinBudget} from '../../core/fleet/watching.js';
import {count} from '../../core/text/words.js';
import {messageOf} from '../../library/protocol/failure.js';
import type {Fleet} from './fleet.js';
import type {FleetRow} from './fleet-row.js';
import type {Services} from './services.js';

const maxNamed = 3;

function namesOf(rows: readonly FleetRow[]): string {
	const names = rows.slice(0, maxNamed).map(({label}) => label);
	return names.join(', ') + (rows.length > maxNamed ? ` and ${rows.length - maxNamed} more` : '');
}

/** The agents that should be there, and the alarm when one is not. */
export class Pinned {
	rows: readonly FleetRow[] = [];
	/** A row stays here through an outage of our own, so that one death rings once. */
	readonly missing = new Set<FleetRow>();
	readonly #pins: Pins;

	constructor(
		private readonly services: Services,
		private readonly fleet: Fleet,
	) {
		this.#pins = new Pins(services.history && path.join(services.history.folder, 'pins'));
		this.load();
	}

	watch({tracker}: BusConnection): void {
		watchWithinBudget(tracker, () => new Set(this.rows.map(({address}) => address)));
	}

	toggle(row: FleetRow): void {
		this.#pins.toggle(row.address);
		this.#markRows();
		// Whoever pins an agent that is offline can see that it is.
		if (row.isMissing) this.missing.add(row);
	}

	/** Follows the other consoles on this bus. */
	load(): void {
		const {notices} = this.services;
		try {
			if (!this.#pins.load()) return;
			this.#markRows();
			const {unreadable} = this.#pins;
			const problem = `Skipped ${count(unreadable.length, 'pin')}, damaged or from a later version. Mend or delete`;
			if (unreadable.length > 0) notices.raise('pins', `${problem} ${unreadable[0]}`);
			else notices.resolve('pins');
		} catch (error) {
			notices.raise('pins', messageOf(error));
		}
	}

	/** After the rows have settled. */
	check(): void {
		const {missing, services} = this;
		for (const row of missing) if (!row.isPinned || isRunning(row)) missing.delete(row);
		const lost = this.rows.filter(row => row.isMissing && !missing.has(row));
		for (const row of lost) missing.add(row);
		if (lost.length > 0) services.announce(`${namesOf(lost)} ${lost.length === 1 ? 'is' : 'are'} missing`);
		if (missing.size > 0) services.notices.raise('missing', `Pinned, and missing: ${namesOf([...missing])}`);
		else services.notices.resolve('missing');
	}

	#markRows(): void {
		for (const row of this.rows) row.isPinned = false;
		this.rows = this.#pins.addresses.map(address => this.fleet.row(address));
		for (const row of this.rows) row.isPinned = true;
	}
}
