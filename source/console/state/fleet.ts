import {compileFilter} from '../../core/bus/filter.js';
import type {Liveness} from '../../library/caller/instance.js';
import type {TrackerEvent} from '../../library/caller/tracker.js';
import {Selection} from '../../tui/selection.js';
import {Conversation} from './conversation.js';
import {FleetRow, livenessOrder} from './fleet-row.js';
import type {Services} from './services.js';

const compare = (a: string, b: string): number => (a < b ? -1 : Number(a > b));
const byName = (a: FleetRow, b: FleetRow): number => compare(a.nameKey, b.nameKey);

const orders = {
	name: byName,
	owner: (a: FleetRow, b: FleetRow) => compare(a.ownerKey, b.ownerKey) || byName(a, b),
	liveness: (a: FleetRow, b: FleetRow) =>
		livenessOrder.indexOf(a.liveness) - livenessOrder.indexOf(b.liveness) || byName(a, b),
};

export type Order = keyof typeof orders;
export const orderNames = Object.keys(orders) as Order[];

/** The fleet pane's rows. Events only mark a row, and `settle` does the work once for each paint. */
export class Fleet {
	readonly counts: Record<Liveness, number> = {online: 0, late: 0, unknown: 0, offline: 0};
	readonly selection = new Selection<FleetRow>();
	readonly marked = new Set<FleetRow>();
	readonly conversations = new Set<Conversation>();
	/** The rows that pass the filters, in order. */
	listed: readonly FleetRow[] = [];
	/** The rows on screen, which are the ones that get pinged. */
	inView: readonly FleetRow[] = [];
	filter = '';
	showsOnlyNeedy = false;
	order: Order = 'name';
	readonly #rows = new Map<string, FleetRow>();
	readonly #stale = new Set<FleetRow>();
	#sorted: FleetRow[] = [];
	#isListStale = false;

	constructor(private readonly services: Services) {}

	get size(): number {
		return this.#rows.size;
	}

	get selected(): FleetRow | undefined {
		return this.selection.item;
	}

	/** The listed rows, less the selected one if it is there only because it is selected. */
	get matching(): FleetRow[] {
		return this.listed.filter(this.#predicate());
	}

	row(address: string): FleetRow {
		let row = this.#rows.get(address);
		if (!row) {
			row = new FleetRow(address);
			this.#rows.set(address, row);
			this.#sorted.push(row);
			this.counts[row.liveness]++;
			this.#stale.add(row);
			this.#isListStale = true;
		}

		return row;
	}

	find(address: string): FleetRow | undefined {
		return this.#rows.get(address);
	}

	conversationOf(row: FleetRow): Conversation {
		if (!row.conversation) {
			row.conversation = new Conversation(this.services, row.address);
			this.conversations.add(row.conversation);
		}

		return row.conversation;
	}

	take(event: Exclude<TrackerEvent, {type: 'problem'}>): void {
		// A beat that changes liveness comes with an event of its own. Its age is in seconds, so the tick shows the rest.
		if (event.type === 'heartbeat') return;
		const {address} = event.instance.agent;
		const row = event.type === 'liveness' ? this.row(address) : this.#rows.get(address);
		if (!row) return;
		this.#stale.add(row);
		if (event.type !== 'update' || this.inView.includes(row)) this.services.changed();
	}

	/** Rows with no instance follow the state of the connection. */
	onBusChange(): void {
		for (const row of this.#rows.values()) if (!row.lead) this.#stale.add(row);
	}

	settle(): void {
		const {bus} = this.services;
		for (const row of this.#stale) {
			const {liveness: before, lead} = row;
			row.update(bus.connection?.tracker.at(row.address) ?? [], bus.isUp && bus.isDiscovered ? 'offline' : 'unknown');
			this.counts[before]--;
			this.counts[row.liveness]++;
			this.#log(row);
			if (lead && !row.lead && !this.#isInUse(row)) this.#remove(row);
			if (lead !== row.lead || (before !== row.liveness && this.order === 'liveness')) this.#isListStale = true;
		}

		this.#stale.clear();
		if (this.#isListStale || this.showsOnlyNeedy) this.#list();
	}

	/** Changes what is listed. As this is the person's own act, it may move the selection. */
	arrange(change: Partial<Pick<Fleet, 'filter' | 'showsOnlyNeedy' | 'order'>>): void {
		Object.assign(this, change);
		const {selected} = this;
		this.selection.item = undefined;
		this.#isListStale = true;
		this.settle();
		this.selection.item = selected && this.listed.includes(selected) ? selected : this.listed[0];
	}

	select(row: FleetRow): void {
		this.selection.item = row;
		this.settle();
		if (!this.listed.includes(row)) this.#list();
		this.selection.select(this.listed, row);
	}

	/** Returns how many went. One stays if anything would be lost with it. */
	clearOffline(): number {
		const before = this.size;
		this.services.bus.connection?.tracker.forgetOffline();
		this.settle();
		for (const row of this.#rows.values()) {
			const {conversation} = row;
			const isBusy = conversation && (conversation.isListening || !conversation.draft.isEmpty);
			const isOnlyCopy = !this.services.history && conversation?.transcript.isEmpty === false;
			if (row.liveness === 'offline' && !isBusy && !isOnlyCopy) this.#remove(row);
		}

		this.arrange({});
		return before - this.size;
	}

	#isInUse(row: FleetRow): boolean {
		const {conversation} = row;
		return (
			row === this.selected || Boolean(conversation && !(conversation.transcript.isEmpty && conversation.draft.isEmpty))
		);
	}

	#remove(row: FleetRow): void {
		this.#rows.delete(row.address);
		this.marked.delete(row);
		if (row.conversation) this.conversations.delete(row.conversation);
		this.counts[row.liveness]--;
		this.#isListStale = true;
	}

	#log(row: FleetRow): void {
		if (row.liveness === 'unknown' || !row.lead) return;
		const isPresent = row.liveness !== 'offline';
		const isNews = isPresent !== row.wasPresent && this.services.bus.isDiscovered;
		if (isNews) this.services.notices.record(`${row.label} ${isPresent ? 'joined' : 'left'}`);
		row.wasPresent = isPresent;
	}

	#predicate(): (row: FleetRow) => boolean {
		const matches = compileFilter(this.filter);
		return row => matches(row.searchText) && (!this.showsOnlyNeedy || row.needsPerson);
	}

	#list(): void {
		if (this.#sorted.length !== this.#rows.size)
			this.#sorted = this.#sorted.filter(row => this.find(row.address) === row);
		// Nearly sorted already, which the engine's sort takes in about one pass.
		this.#sorted.sort(orders[this.order]);
		const passes = this.#predicate();
		// The selected row stays even when it stops matching, or Enter would change its meaning unasked.
		this.listed = this.#sorted.filter(row => row === this.selected || passes(row));
		this.#isListStale = false;
	}
}
