import {enter, openConversation, openReply} from '../harness/console.js';
import {startBus} from '../harness/processes.js';
import {atMost, times} from '../harness/report.js';
import {scoped} from '../harness/scope.js';
import {meter} from '../harness/usage.js';
import {markOf} from '../load/markdown.js';

const perSecond = 200;
const windowLines = 1600;
const leadInLines = 400;

const writeUpTo = (terminal, bus, upTo, rate) =>
	Promise.all([bus.call('write', {upTo, perSecond: rate}), terminal.paints(markOf(upTo))]);

/** Hurries to a line, and gives the CPU microseconds for each chunk around it. */
async function costAround(terminal, bus, line) {
	const first = line - windowLines / 2;
	await writeUpTo(terminal, bus, first - leadInLines, 4000);
	await writeUpTo(terminal, bus, first, perSecond);
	const [framesBefore, used] = [terminal.frames(), meter(terminal.pid)];
	await writeUpTo(terminal, bus, first + windowLines, perSecond);
	const {cpuMs, elapsedMs} = used();
	return {micros: (cpuMs * 1000) / windowLines, fps: ((terminal.frames() - framesBefore) * 1000) / elapsedMs};
}

/** One long reply. The fleet is small, so that its steady cost does not hide a rise. */
export async function* growth(workspace) {
	const [early, late] = await scoped(async defer => {
		const bus = await startBus(workspace, defer, {size: 100});
		const terminal = await openConversation(workspace, defer, bus, {label: 'growth'});
		// Without a reply to warm up on, compiling would make the early lines dear and flatter the ratio.
		await openReply(terminal, bus);
		await writeUpTo(terminal, bus, 6000, 800);
		await bus.call('end');
		await enter(terminal, '/clear');
		await terminal.paints('Delete the conversation');
		await terminal.catchUp();
		terminal.write('y');
		await terminal.shows(/^(?!.*mark\d)/s);

		await openReply(terminal, bus);
		return [await costAround(terminal, bus, 2000), await costAround(terminal, bus, 20_000)];
	});
	const ratio = late.micros / early.micros;
	yield {
		measure: 'CPU per chunk at 20,000 lines',
		figure: `${late.micros.toFixed(0)} µs, ${times(ratio)}`,
		baseline: `at 2,000: ${early.micros.toFixed(0)} µs`,
		...atMost(ratio, 1.3, '×'),
	};
	// A console that fell behind would paint less often, and so look cheap.
	yield {measure: '  frames', figure: `${late.fps.toFixed(0)}/s`, baseline: `at 2,000: ${early.fps.toFixed(0)}/s`};
}
