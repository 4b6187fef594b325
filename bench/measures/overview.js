import {randomInt} from 'node:crypto';
import {setTimeout as sleep} from 'node:timers/promises';
import {enter, openConsole, showsFleet} from '../harness/console.js';
import {median, now, percentile} from '../harness/numbers.js';
import {startBus} from '../harness/processes.js';
import {atMost, ms, percent} from '../harness/report.js';
import {scoped} from '../harness/scope.js';
import {meter} from '../harness/usage.js';

/** Longer than the time between two sweeps of this fleet, so that the keys meet one. */
const pressMs = 55_000;
const restMs = 8000;

/** Each key repaints every row, and is known by the range in the bottom border, wherever the rows have moved. */
const jumps = [
	{key: 'G', sign: '-10000 of'},
	{key: 'g', sign: ' 1-'},
];

async function jump(terminal, forMs) {
	terminal.write('g');
	const delays = [];
	for (const until = now() + forMs; now() < until; ) {
		await sleep(delays.length > 0 ? randomInt(15, 81) : 500);
		const {key, sign} = jumps[delays.length % jumps.length];
		const writtenAt = now();
		terminal.write(key);
		delays.push((await terminal.paints(sign)) - writtenAt);
	}

	return delays;
}

/** 10,000 agents whose counters all move, in the overview. */
export async function* overview(workspace) {
	const {byName, sorted, resting} = await scoped(async defer => {
		const bus = await startBus(workspace, defer, {size: 10_000});
		const terminal = openConsole(workspace, defer, bus, {label: 'overview'});
		await showsFleet(terminal, bus);
		await sleep(1000);
		terminal.write('o');
		const byName = await jump(terminal, restMs);
		terminal.write(':');
		await enter(terminal, 'sort errors');
		await terminal.shows(/ERR↓[^\n]*\n[^\n]* failing /);
		await sleep(3000);
		const used = meter(terminal.pid);
		await sleep(restMs);
		return {byName, resting: used().percent, sorted: await jump(terminal, pressMs)};
	});
	const row = (measure, show) => ({measure, figure: show(sorted), baseline: `by name: ${show(byName)}`});
	yield {
		...row(
			'key to paint in the sorted overview, p95',
			delays => `${ms(percentile(delays, 95))}, ${delays.length} keys`,
		),
		...atMost(percentile(sorted, 95), 16, ' ms'),
	};
	yield row('  median, worst', delays => `${ms(median(delays))}, ${ms(Math.max(...delays))}`);
	yield {measure: '  CPU at rest, between sweeps', figure: percent(resting)};
}
