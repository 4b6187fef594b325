import type {BusConnection} from '../../core/bus/bus.js';
import {StatsPoller} from '../../core/fleet/poller.js';
import type {Fleet} from './fleet.js';
import type {Focus} from './focus.js';
import {figureOrders} from './orders.js';
import type {Services} from './services.js';

const detailsMs = 1000;
const overviewMs = 5000;
const paneMs = 10_000;
const deniedNoticeMs = 15_000;

/** Decides whose statistics are wanted: the rows on screen or the one whose details are open, and everyone only for an order or a filter. */
export class Polling {
	/** Why no agent's statistics can be had, if that is so. */
	obstacle?: string;
	#poller?: StatsPoller;

	constructor(private readonly app: Services & {readonly fleet: Fleet; readonly focus: Focus}) {}

	start({nc, tracker}: BusConnection): void {
		const {fleet, notices} = this.app;
		this.#poller = new StatsPoller(nc, tracker, {
			onStats: (instance, stats) => fleet.takeStats(instance, stats),
			onDenied: ({reason, message}) => {
				this.obstacle = reason === 'denied' ? 'This user may not publish to $SRV.STATS.>' : message;
				notices.raise('stats', `Requests and errors are not shown. ${this.obstacle}`, deniedNoticeMs);
			},
		});
	}

	/** A prompt at this address has just ended, so its row must not go on reading "busy" or "stuck". */
	expire(address: string): void {
		this.#poller?.expire(this.app.fleet.find(address)?.instances ?? []);
	}

	step(now: number): void {
		const {bus, fleet, focus} = this.app;
		if (!bus.isUp || !bus.isDiscovered) return;
		const detailed = focus.page?.prompts?.row;
		if (detailed) this.#poller?.poll(detailed.instances, detailsMs, now);
		if (!fleet.isOnScreen) return;
		if (fleet.showsOnlyNeedy || figureOrders.includes(fleet.order)) this.#poller?.sweep(now);
		const inView = fleet.inView.flatMap(({instances}) => instances);
		this.#poller?.poll(inView, focus.isInOverview ? overviewMs : paneMs, now);
	}
}
