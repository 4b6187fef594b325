import {openConversation, openReply} from '../harness/console.js';
import {startBus} from '../harness/processes.js';
import {atMost, ms} from '../harness/report.js';
import {scoped} from '../harness/scope.js';
import {markOf} from '../load/markdown.js';

const lines = 2000;

const timeLastChunk = (workspace, stockInk) =>
	scoped(async defer => {
		const bus = await startBus(workspace, defer, {size: 10_000});
		const terminal = await openConversation(workspace, defer, bus, {label: 'last-chunk', stockInk});
		await openReply(terminal, bus);
		const writing = bus.call('write', {upTo: lines, perSecond: 200}).finally(() => bus.call('end'));
		const [sentAt, paintedAt] = await Promise.all([writing, terminal.paints(markOf(lines))]);
		await terminal.catchUp();
		await terminal.shows(new RegExp(markOf(lines)));
		return paintedAt - sentAt;
	});

/** From the publish of a reply's last line to the frame that holds it, among 10,000 agents. */
export async function* lastChunk(workspace) {
	const own = await timeLastChunk(workspace, false);
	const stock = await timeLastChunk(workspace, true);
	yield {
		measure: 'last chunk to paint, 2,000 lines in 10 s',
		figure: ms(own),
		baseline: `stock Ink: ${ms(stock)}`,
		...atMost(own, 100, ' ms'),
	};
}
