import {randomInt} from 'node:crypto';
import {setTimeout as sleep} from 'node:timers/promises';
import {openConversation, openReply} from '../harness/console.js';
import {median, now, percentile} from '../harness/numbers.js';
import {startBus} from '../harness/processes.js';
import {atMost, megabytes, ms, percent} from '../harness/report.js';
import {scoped} from '../harness/scope.js';
import {meter, rssMb} from '../harness/usage.js';

/** Stock Ink is only the baseline, and each of its keys takes a while. */
const keyCounts = {own: 200, stock: 80};
const warmUpMs = 3000;
const watchMs = 8000;
const draftLength = 50;
const clearDraft = '\x15';

export async function typeKeys(terminal, keys) {
	const delays = [];
	let draft = '';
	while (delays.length < keys) {
		if (draft.length % draftLength === 0) {
			// Before it can wrap. Capitals keep the draft from matching anything in the reply.
			draft = 'QZ';
			terminal.write(clearDraft + draft);
			await terminal.paints(draft);
		}

		// Spread over two whole frames, so that keys land at every point of the paint cycle.
		await sleep(randomInt(15, 81));
		const key = String.fromCharCode(65 + (delays.length % 26));
		draft += key;
		const writtenAt = now();
		terminal.write(key);
		delays.push((await terminal.paints(draft)) - writtenAt);
	}

	return {delays, draft};
}

const watchAndType = (workspace, stockInk) =>
	scoped(async defer => {
		const bus = await startBus(workspace, defer, {size: 10_000});
		const terminal = await openConversation(workspace, defer, bus, {label: 'stream', stockInk});
		await openReply(terminal, bus);
		// It lasts until the load process ends. The look at the screen below catches a stream that never flowed.
		bus.call('write', {perSecond: 200}).catch(() => {});
		await sleep(warmUpMs);

		const [framesBefore, usedWatching] = [terminal.frames(), meter(terminal.pid)];
		await sleep(watchMs);
		const watching = {...usedWatching(), frames: terminal.frames() - framesBefore};
		const usedTyping = meter(terminal.pid);
		const {delays, draft} = await typeKeys(terminal, stockInk ? keyCounts.stock : keyCounts.own);
		const result = {watching, delays, typing: usedTyping(), rss: rssMb(terminal.pid)};

		const screen = await terminal.catchUp();
		if ([/10000 online/, /streaming/, /mark\d{4,}x/, new RegExp(draft)].every(sign => sign.test(screen))) return result;
		throw new Error(`the fleet, the stream and the draft were not all on screen:\n${screen}`);
	});

/** 10,000 agents, and 200 lines of markdown a second in the conversation on screen. */
export async function* stream(workspace) {
	const own = await watchAndType(workspace, false);
	const stock = await watchAndType(workspace, true);
	const row = (measure, show) => ({measure, figure: show(own), baseline: `stock Ink: ${show(stock)}`});
	const p95 = ({delays}) => percentile(delays, 95);
	const perFrame = ({watching: {frames, elapsedMs, cpuMs}}) =>
		`${((frames * 1000) / elapsedMs).toFixed(0)}/s, ${ms(cpuMs / frames)}`;
	const against = (figure, limit) => {
		const ratio = figure(own) / figure(stock);
		return {measure: '  against stock Ink', figure: `${ratio.toFixed(3)}×`, ...atMost(ratio, limit, '×')};
	};

	yield row('key to paint, p95', run => `${ms(p95(run))}, ${run.delays.length} keys`);
	yield against(p95, 0.06);
	yield row('  median, worst', ({delays}) => `${ms(median(delays))}, ${ms(Math.max(...delays))}`);
	yield row('CPU, 10,000 agents and 200 lines/s', run => percent(run.watching.percent));
	yield against(run => run.watching.percent, 0.3);
	yield row('  frames, and CPU for each', perFrame);
	yield row('  while the keys are typed', run => percent(run.typing.percent));
	yield {...row('memory after that', run => megabytes(run.rss)), ...atMost(own.rss, 250, ' MB')};
}
