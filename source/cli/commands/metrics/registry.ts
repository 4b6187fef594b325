import {Counter, Gauge, Registry} from 'prom-client';
import {loadOf} from '../../../core/fleet/load.js';
import {isRunning} from '../../../core/fleet/running.js';
import type {Series} from './series.js';

type Source = {series(): Iterable<Series>; isConnected(): boolean};

const labelNames = ['agent', 'owner', 'name'];

/** Every metric is filled anew at each scrape, so a series goes when its address does. */
export function registryOf({series, isConnected}: Source): Registry {
	const registry = new Registry();
	const registers = [registry];
	new Gauge({
		name: 'agent_console_connected',
		help: '1 while this exporter is connected to NATS, else 0.',
		registers,
		collect() {
			this.set(Number(isConnected()));
		},
	});

	/** An address for which `read` gives nothing is left out. */
	const gaugeOf =
		<T>(read: (series: Series) => T | undefined) =>
		(name: string, help: string, pick: (value: T) => number) =>
			new Gauge({
				name,
				help,
				labelNames,
				registers,
				collect() {
					this.reset();
					for (const each of series()) {
						const value = read(each);
						if (value !== undefined) this.set(each.labels, pick(value));
					}
				},
			});

	const gauge = gaugeOf(({instances}) => {
		const all = [...instances];
		const running = all.filter(isRunning).length;
		// What is unknown is left out, so that our own outage is not taken for an agent's.
		return running > 0 || all.every(({liveness}) => liveness === 'offline') ? running : undefined;
	});
	gauge('agent_up', '1 if an instance of the agent is online or late, 0 if all are offline.', n => Math.min(1, n));
	gauge('agent_instances', 'Instances of the agent that are online or late.', n => n);

	const loadGauge = gaugeOf(({figures, instances}) => loadOf(figures.reporting([...instances])));
	loadGauge('agent_prompts_running', 'Prompts that are running, stuck ones included.', load => load.running);
	loadGauge('agent_prompts_waiting', 'Prompts that wait for an answer or a decision.', load => load.waiting);
	loadGauge('agent_prompts_queued', 'Prompts that have not started yet.', load => load.queued);
	loadGauge(
		'agent_oldest_prompt_age_seconds',
		'The age of the oldest open prompt, or 0.',
		load => load.oldestMs / 1000,
	);
	loadGauge('agent_stuck', '1 if a running prompt has been silent for too long, else 0.', load => Number(load.isStuck));

	const counter = (field: 'requests' | 'errors', help: string) =>
		new Counter({
			name: `agent_${field}_total`,
			help,
			labelNames,
			registers,
			collect() {
				this.reset();
				for (const {labels, figures, reported} of series()) {
					if (reported.has(field)) this.inc(labels, figures.totals[field]);
				}
			},
		});
	counter('requests', 'Prompts that the instances of the agent say they have received.');
	counter('errors', 'Prompts that the instances of the agent say have failed. Some SDKs count none.');
	return registry;
}
