import {openConsole, showsFleet} from '../harness/console.js';
import {median} from '../harness/numbers.js';
import {startBus, timeBareNode} from '../harness/processes.js';
import {atMost, count, ms, times} from '../harness/report.js';
import {scoped} from '../harness/scope.js';

const runs = 9;
const fleets = [
	{size: 1000, limit: 15},
	{size: 10_000, limit: 16},
	{size: 10_000, limit: 40, isSigned: true},
];

const startOnce = (workspace, bus, {size, isSigned}) =>
	scoped(async defer => {
		const terminal = openConsole(workspace, defer, bus, {label: `start-${size}${isSigned ? '-signed' : ''}`});
		return (await showsFleet(terminal, bus)) - terminal.startedAt;
	});

const startRepeatedly = (workspace, fleet) =>
	scoped(async defer => {
		const bus = await startBus(workspace, defer, fleet);
		const [starts, bare] = [[], []];
		for (let run = 0; run < runs; run++) {
			bare.push(await timeBareNode(workspace), await timeBareNode(workspace), await timeBareNode(workspace));
			starts.push(await startOnce(workspace, bus, fleet));
		}

		return {starts, bareMs: median(bare)};
	});

/** From spawn to the frame whose fleet title counts every agent as online. */
export async function* start(workspace) {
	for (const fleet of fleets) {
		const {starts, bareMs} = await startRepeatedly(workspace, fleet);
		const shownMs = median(starts);
		yield {
			measure: `start to ${count(fleet.size)} ${fleet.isSigned ? 'signed ' : ''}agents on screen`,
			figure: `${ms(shownMs)}, ${times(shownMs / bareMs)}`,
			baseline: `node -e 0: ${ms(bareMs)}`,
			...atMost(shownMs / bareMs, fleet.limit, '×'),
		};
	}
}
