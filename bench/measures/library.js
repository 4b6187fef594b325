import {median} from '../harness/numbers.js';
import {startBus, startHelper} from '../harness/processes.js';
import {atLeast, count, percent} from '../harness/report.js';
import {scoped} from '../harness/scope.js';

const chunks = 200_000;
const rounds = 7;

async function readFlood(bus, consumer) {
	const flooded = bus.call('flood', chunks);
	// Commands run in order, so once this one is answered the publisher is waiting for the prompt.
	const reading = bus.call('ready').then(() => consumer.call('read'));
	const [result] = await Promise.all([reading, flooded]);
	if (result.chunks !== chunks) throw new Error(`${result.chunks} of ${chunks} chunks arrived`);
	return result;
}

/** A loop over `prompt()`, against a callback subscription that only parses the JSON. They take turns. */
export async function* library(workspace) {
	const results = await scoped(async defer => {
		const bus = await startBus(workspace, defer, {size: 1});
		const own = startHelper(workspace, defer, 'consumer', workspace.nodeFlags('library'));
		const bare = startHelper(workspace, defer, 'consumer');
		await own.call('useLibrary', {url: bus.url, libraryUrl: workspace.libraryUrl});
		await bare.call('useBare', {url: bus.url, target: bus.target});
		const pairs = [];
		while (pairs.length <= rounds) pairs.push({own: await readFlood(bus, own), bare: await readFlood(bus, bare)});
		// The first round warms both up.
		return pairs.slice(1);
	});

	const row = (measure, clock) => {
		const [own, bare] = ['own', 'bare'].map(side => chunks / median(results.map(pair => pair[side][clock])));
		const share = (100 * own) / bare;
		const baseline = `bare subscription: ${count(bare)}`;
		return {measure, figure: `${count(own)}, ${percent(share)}`, baseline, ...atLeast(share, 70, '%')};
	};

	yield row('library caller, chunks/s', 'seconds');
	// A publisher or server that held both back would bring the first ratio near 100%, but not this one.
	yield row('  chunks per second of its own CPU', 'cpuSeconds');
}
