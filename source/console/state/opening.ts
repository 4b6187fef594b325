import type {BusConnection} from '../../core/bus/bus.js';
import type {Fleet} from './fleet.js';
import type {Focus} from './focus.js';
import {PendingTarget} from './pending-target.js';
import type {Services} from './services.js';

/** Until the first replies have had this long to arrive, the selection stays on whichever row is first. */
const settlingMs = 400;
/** The same after a sort, whose figures may still be on their way. */
const sortingMs = 2500;

/** Where the focus goes as the console opens: to the target that was named, or else to the first row. */
export class Opening {
	/** The named target, until it is found or the person opens another conversation. */
	pending?: PendingTarget;
	#firstRowAt?: number;
	#onTop?: {acts: number; until: number};

	constructor(
		private readonly app: Services & {readonly fleet: Fleet; readonly focus: Focus; readonly acts: number},
		target?: string,
	) {
		this.pending = target === undefined ? undefined : new PendingTarget(app, target);
		if (this.pending) app.focus.open(this.pending);
	}

	async findTarget(connection: BusConnection): Promise<void> {
		const {app, pending} = this;
		const recipient = await pending?.find(connection);
		app.changed();
		if (!pending || app.focus.thread !== pending) return;
		if (recipient) {
			const conversation = app.fleet.conversationAt(recipient.address);
			conversation.subject = recipient.subject;
			pending.handOver(conversation);
			this.pending = undefined;
			app.focus.open(conversation);
		} else if (app.acts === 0) {
			app.fleet.arrange({filter: pending.target});
			app.focus.toList('fleet');
			app.notices.say(`${pending.matches} agents match ${pending.title}. Pick one.`);
		}
	}

	/** The person has sorted to see who comes first. Their next key ends this. */
	stayOnTop(): void {
		this.#onTop = {acts: this.app.acts, until: performance.now() + sortingMs};
		this.selectFirstRow();
	}

	/** Keeps the first row selected while the fleet is still being discovered or sorted. */
	selectFirstRow(): void {
		const {fleet, focus, acts} = this.app;
		const now = performance.now();
		const isSettling = acts === 0 && now - (this.#firstRowAt ?? now) < settlingMs;
		const isSorting = acts === this.#onTop?.acts && now < this.#onTop.until;
		if (focus.pane !== 'fleet' || (fleet.selected && !isSettling && !isSorting)) return;
		const first = (isSorting ? undefined : fleet.listed.find(row => row.lead)) ?? fleet.listed[0];
		if (first?.lead) this.#firstRowAt ??= now;
		if (!first || first === fleet.selected) return;
		fleet.select(first);
		focus.toList('fleet');
	}

	/** After a key: the person may have given up on the target for another conversation. */
	followPerson(): void {
		const {pending} = this;
		const {focus, notices} = this.app;
		if (!pending || focus.thread === pending) return;
		pending.isWanted = false;
		if (focus.scope !== 'composer' || focus.conversation?.cards.length !== 0) return;
		if (pending.handOver(focus.conversation)) notices.say(`What you typed for ${pending.title} is in this draft.`);
		this.pending = undefined;
	}
}
