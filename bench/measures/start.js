import {openConsole, showsFleet, showsVerified} from '../harness/console.js';
import {median} from '../harness/numbers.js';
import {startBus, timeBareNode} from '../harness/processes.js';
import {atMost, count, ms, times} from '../harness/report.js';
import {scoped} from '../harness/scope.js';

const runs = 9;
const fleets = [
	{size: 1000, limit: 15},
	{size: 10_000, limit: 20},
	{size: 10_000, limit: 40, isSigned: true},
];

const startOnce = (workspace, bus, {size, isSigned}) =>
	scoped(async defer => {
		const terminal = openConsole(workspace, defer, bus, {label: `start-${size}${isSigned ? '-signed' : ''}`});
		const shownMs = (await showsFleet(terminal, bus)) - terminal.startedAt;
		return {shownMs, verifiedMs: isSigned && (await showsVerified(terminal, bus)) - terminal.startedAt};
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
		const cells = value => ({figure: `${ms(value)}, ${times(value / bareMs)}`, baseline: `node -e 0: ${ms(bareMs)}`});
		const shownMs = median(starts.map(each => each.shownMs));
		yield {
			measure: `start to ${count(fleet.size)} ${fleet.isSigned ? 'signed ' : ''}agents on screen`,
			...cells(shownMs),
			...atMost(shownMs / bareMs, fleet.limit, '×'),
		};
		if (fleet.isSigned)
			yield {measure: '  and to the last one verified', ...cells(median(starts.map(each => each.verifiedMs)))};
	}
}
