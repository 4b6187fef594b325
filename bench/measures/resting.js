import {setTimeout as sleep} from 'node:timers/promises';
import {openConsole, showsFleet} from '../harness/console.js';
import {startBus, startHelper} from '../harness/processes.js';
import {atMost, megabytes, times} from '../harness/report.js';
import {scoped} from '../harness/scope.js';
import {meter, rssMb} from '../harness/usage.js';

/** Long enough for every registration to be checked, and for V8 to clear up after the start, which it does at 8 to 12 s. */
const settleSeconds = 20;
/** One whole heartbeat interval, in which every agent beats once. */
const watchSeconds = 30;

async function settle(workspace, defer, fleet) {
	const bus = await startBus(workspace, defer, fleet);
	const bare = startHelper(workspace, defer, 'consumer');
	await bare.call(fleet.isSigned ? 'checkHeartbeats' : 'parseHeartbeats', {url: bus.url});
	const terminal = openConsole(workspace, defer, bus, {label: `idle-${fleet.size}`});
	await showsFleet(terminal, bus);
	return {bus, bare, terminal};
}

async function watch({bus, bare, terminal}) {
	await sleep(settleSeconds * 1000);
	const [used, bareUsed] = [meter(terminal.pid), meter(bare.pid)];
	let rss = 0;
	for (let second = 0; second < watchSeconds; second++) {
		await sleep(1000);
		rss = Math.max(rss, rssMb(terminal.pid));
	}

	const result = {cpu: used().percent, bareCpu: bareUsed().percent, rss};
	if (await bare.call('badBeats')) throw new Error('the baseline found a bad signature');
	// Discarded heartbeats would be cheap, and would leave the rows without a beat.
	const screen = await terminal.catchUp();
	if (screen.includes(`${bus.size} online`) && screen.includes('▂')) return result;
	throw new Error(`the fleet was not online and beating:\n${screen}`);
}

let results;

/** Both measures read one run. The fleets take turns, since the large one's load would slow the other console. */
function rest(workspace) {
	const restAmong = fleet => scoped(async defer => watch(await settle(workspace, defer, fleet)));
	results ??= restAmong({size: 100}).then(async small => [small, await restAmong({size: 10_000, isSigned: true})]);
	return results;
}

export async function* idle(workspace) {
	const [small, large] = await rest(workspace);
	const row = (fleet, baseline, {cpu, bareCpu}, limit) => ({
		measure: `idle CPU, ${fleet} agents`,
		figure: `${cpu.toFixed(2)}%, ${times(cpu / bareCpu)}`,
		baseline: `${baseline}: ${bareCpu.toFixed(2)}%`,
		...atMost(cpu / bareCpu, limit, '×'),
	});
	yield row('100', 'bare subscription', small, 12);
	yield row('10,000 signed', 'checking subscription', large, 1.5);
}

export async function* memory(workspace) {
	const [small, large] = await rest(workspace);
	yield {
		measure: 'highest memory at rest, 10,000 signed agents',
		figure: megabytes(large.rss),
		baseline: `100 agents: ${megabytes(small.rss)}`,
		...atMost(large.rss, 250, ' MB'),
	};
}
