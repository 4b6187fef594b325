import {median} from '../harness/numbers.js';
import {startBus, timeBareNode, timeNode} from '../harness/processes.js';
import {atMost, count, ms, times} from '../harness/report.js';
import {scoped} from '../harness/scope.js';

const timePrompts = (workspace, size, runs) =>
	scoped(async defer => {
		const {url, target} = await startBus(workspace, defer, {size});
		const [own, bare] = [[], []];
		// In turns, so that a busy spell on the machine slows both.
		for (let run = 0; run < runs; run++) {
			bare.push(await timeBareNode(workspace));
			const args = [...workspace.program(`prompt-${size}`), 'prompt', '-s', url, target, 'hello'];
			const {elapsedMs, output} = await timeNode(workspace, args);
			if (!output.includes('Done.')) throw new Error(`the reply was not printed: ${output}`);
			own.push(elapsedMs);
		}

		const ratio = median(own) / median(bare);
		const row = {
			measure: `prompt to a full address, among ${count(size)}`,
			figure: `${ms(median(own))}, ${times(ratio)}`,
			baseline: `node -e 0: ${ms(median(bare))}`,
		};
		return {row, ratio};
	});

/** The whole process, from spawn to exit, with an agent that replies at once. */
export async function* prompt(workspace) {
	const {row, ratio} = await timePrompts(workspace, 100, 11);
	yield {...row, ...atMost(ratio, 3, '×')};
	const large = await timePrompts(workspace, 10_000, 11);
	yield large.row;
	yield {
		measure: '  against the same among 100',
		figure: times(large.ratio / ratio),
		...atMost(large.ratio / ratio, 1.3, '×'),
	};
}
