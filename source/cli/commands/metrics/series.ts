import {compileFilter, searchText} from '../../../core/bus/filter.js';
import {Figures} from '../../../core/fleet/figures.js';
import type {Stats} from '../../../core/fleet/stats.js';
import {safeLine} from '../../../core/text/safe.js';
import type {Instance} from '../../../library/caller/instance.js';
import type {Tracker} from '../../../library/caller/tracker.js';

const maxLabelLength = 200;

export type Series = {
	readonly labels: Readonly<Record<string, string>>;
	readonly instances: Set<Instance>;
	readonly figures: Figures;
	readonly reported: Set<'requests' | 'errors'>;
};

function labelsOf({agent: {agent, owner, name}}: Instance): Series['labels'] {
	const label = (text: string): string => safeLine(text, maxLabelLength);
	return {agent: label(agent), owner: label(owner), name: label(name)};
}

/** The series of the agents that match a filter. Each goes when the tracker forgets its last instance. */
export class SeriesTable {
	/** By labels and not by address, since two names may read the same once they are inert. */
	readonly byLabels = new Map<string, Series>();
	readonly #byInstance = new Map<Instance, Series>();

	follow(tracker: Tracker, filter: string): void {
		const matches = compileFilter(filter);
		tracker.on(event => {
			if (event.type === 'forgotten') this.#remove(event.instance);
			else if (event.type === 'liveness' && !event.previous && matches(searchText(event.instance.agent))) {
				this.#add(event.instance);
			}
		});
	}

	/** Takes an instance's latest statistics. `stats` is missing if it has stopped answering. */
	take(instance: Instance, stats?: Stats): void {
		const series = this.#byInstance.get(instance);
		series?.figures.take(instance, stats, performance.now());
		if (stats) series?.reported.add('requests');
		if (stats?.errors !== undefined) series?.reported.add('errors');
	}

	#add(instance: Instance): void {
		const labels = labelsOf(instance);
		const key = JSON.stringify(labels);
		const series = this.byLabels.get(key) ?? {
			labels,
			instances: new Set(),
			figures: new Figures(),
			reported: new Set(),
		};
		series.instances.add(instance);
		this.byLabels.set(key, series);
		this.#byInstance.set(instance, series);
	}

	#remove(instance: Instance): void {
		const series = this.#byInstance.get(instance);
		if (!series) return;
		this.#byInstance.delete(instance);
		series.instances.delete(instance);
		series.figures.tidy(series.instances);
		if (series.instances.size === 0) this.byLabels.delete(JSON.stringify(series.labels));
	}
}
