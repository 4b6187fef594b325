import {median} from '../harness/numbers.js';
import {startBus, timeNode} from '../harness/processes.js';
import {atMost, ms, times} from '../harness/report.js';
import {scoped} from '../harness/scope.js';

/** Whole processes, in turns, against one approver who answers at once. */
export async function* confirm(workspace) {
	yield await scoped(async defer => {
		const {url, call} = await startBus(workspace, defer, {size: 100});
		const {address, key} = await call('approver');
		const time = async (...args) =>
			(await timeNode(workspace, [...workspace.program(args[0]), ...args, '-s', url])).elapsedMs;
		const [confirms, prompts] = [[], []];
		for (let run = 0; run < 15; run++) {
			prompts.push(await time('prompt', address, 'Deploy?'));
			confirms.push(await time('confirm', 'Deploy?', '--from', key));
		}

		const ratio = median(confirms) / median(prompts);
		return {
			measure: 'confirm with one approver, among 100',
			figure: `${ms(median(confirms))}, ${times(ratio)}`,
			baseline: `prompt: ${ms(median(prompts))}`,
			...atMost(ratio, 1.3, '×'),
		};
	});
}
