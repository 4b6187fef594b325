import {compileFilter} from '../../core/bus/filter.js';
import {Figures} from '../../core/fleet/figures.js';
import {isLive} from '../../core/fleet/running.js';
import type {Stats} from '../../core/fleet/stats.js';
import type {Instance, Liveness} from '../../library/caller/instance.js';
import type {TrackerEvent} from '../../library/caller/tracker.js';
import {Selection} from '../../tui/selection.js';
import {Conversation} from './conversation.js';
import {FleetRow, sortKey} from './fleet-row.js';
import {keyOf, type Order, paneOrders, sortRows} from './orders.js';
import type {Services} from './services.js';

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
	isOnScreen = false;
	filter = '';
	showsOnlyNeedy = false;
	order: Order = 'name';
	isReversed = false;
	readonly #rows = new Map<string, FleetRow>();
	readonly #stale = new Set<FleetRow>();
	#sorted: FleetRow[] = [];
	#isListStale = false;
	#isOrderStale = false;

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

	conversationAt(address: string): Conversation {
		return this.conversationOf(this.row(address));
	}

	take(event: Exclude<TrackerEvent, {type: 'problem'}>): void {
		// A beat that changes liveness comes with an event of its own. Its age is in seconds, so the tick shows the rest.
		if (event.type === 'heartbeat' && this.order !== 'extras') return;
		const {address} = event.instance.agent;
		const row = event.type === 'liveness' ? this.row(address) : this.#rows.get(address);
		if (!row) return;
		this.#stale.add(row);
		if (event.type === 'liveness' || event.type === 'forgotten' || this.inView.includes(row)) this.services.changed();
	}

	/** Takes an instance's latest statistics. `stats` is missing if it has stopped answering. */
	takeStats(instance: Instance, stats?: Stats): void {
		const row = this.#rows.get(instance.agent.address);
		if (!row) return;
		row.figures ??= new Figures();
		row.figures.take(instance, stats, performance.now());
		this.#stale.add(row);
		this.services.changed();
	}

	/** Marks the rows that have no instance for an update, since they show the state of the connection. */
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
			if (lead && !row.lead && !this.#isInUse(row)) this.remove(row);
			if (lead !== row.lead) this.#isListStale = true;
			const key = keyOf(row, this.order);
			this.#isOrderStale ||= key !== row.orderKey || !lead;
			row.orderKey = key;
		}

		this.#stale.clear();
		if (this.#isOrderStale && paneOrders.includes(this.order)) this.#sort();
		if (this.#isListStale || this.showsOnlyNeedy) this.#list();
	}

	/** Follows the figures, once a second: no key should wait for that, and rows that move at every frame cannot be read. */
	resort(): void {
		this.settle();
		if (!this.#isOrderStale) return;
		this.#sort();
		this.#list();
	}

	/** Changes what is listed. As this is the person's own act, it may move the selection. */
	arrange(change: Partial<Pick<Fleet, 'filter' | 'showsOnlyNeedy' | 'order' | 'isReversed'>>): void {
		Object.assign(this, change);
		const {selected} = this;
		this.selection.item = undefined;
		this.#isListStale = true;
		if (change.order) {
			for (const row of this.#sorted) row.orderKey = keyOf(row, change.order);
			this.#sort();
		}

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
			const isKept = row.isPinned || this.services.project?.isOwn(row.address);
			if (row.liveness === 'offline' && !isKept && !isBusy && !isOnlyCopy) this.remove(row);
		}

		this.arrange({});
		return before - this.size;
	}

	remove(row: FleetRow): void {
		this.#rows.delete(row.address);
		this.marked.delete(row);
		if (row.conversation) this.conversations.delete(row.conversation);
		this.counts[row.liveness]--;
		this.#isListStale = true;
	}

	/** Puts these rows after the others, in this order, wherever rows go by name. */
	listLast(addresses: readonly string[]): void {
		for (const [at, address] of addresses.entries()) this.row(address).nameKey = sortKey(`\uffff${at}`);
		this.#isOrderStale = true;
	}

	#isInUse(row: FleetRow): boolean {
		const {conversation} = row;
		const hasText = Boolean(conversation && !(conversation.transcript.isEmpty && conversation.draft.isEmpty));
		return row === this.selected || row.isPinned || hasText || this.services.project?.isOwn(row.address) === true;
	}

	#log(row: FleetRow): void {
		if (row.liveness === 'unknown' || !row.lead) return;
		const isPresent = isLive(row);
		const isNews = isPresent !== row.wasPresent && this.services.bus.isDiscovered;
		if (isNews) this.services.notices.record(`${row.label} ${isPresent ? 'joined' : 'left'}`);
		row.wasPresent = isPresent;
	}

	#predicate(): (row: FleetRow) => boolean {
		const matches = compileFilter(this.filter);
		return row => (this.filter === '' || matches(row.searchText)) && (!this.showsOnlyNeedy || row.needsPerson);
	}

	#sort(): void {
		sortRows(this.#sorted, this.isReversed);
		this.#isOrderStale = false;
		this.#isListStale = true;
	}

	#list(): void {
		if (this.#sorted.length !== this.#rows.size)
			this.#sorted = this.#sorted.filter(row => this.find(row.address) === row);
		const passes = this.#predicate();
		// The selected row stays even when it stops matching, or Enter would change its meaning unasked.
		const listed = this.#sorted.filter(row => row === this.selected || passes(row));
		// Among agents in trouble, those that are offline come first.
		const isFirst = ({liveness}: FleetRow): boolean => liveness === 'offline';
		this.listed = this.showsOnlyNeedy ? [...listed.filter(isFirst), ...listed.filter(row => !isFirst(row))] : listed;
		this.#isListStale = false;
	}
}
