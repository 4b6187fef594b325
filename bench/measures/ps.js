import {median} from '../harness/numbers.js';
import {startBus, timeNode} from '../harness/processes.js';
import {atMost, count, ms, times} from '../harness/report.js';
import {scoped} from '../harness/scope.js';

/** Whole processes, in turns, among 10,000 agents of which 1,000 have five prompts each. */
export async function* ps(workspace) {
	yield await scoped(async defer => {
		const {url, call} = await startBus(workspace, defer, {size: 10_000});
		// Otherwise `list --stats` would wait for replies that never come, and be too easy to beat.
		await call('answerStatus');
		async function time(args, rows) {
			const {elapsedMs, output} = await timeNode(workspace, [...workspace.program(args[0]), ...args, '-s', url]);
			const printed = output.trimEnd().split('\n').length - 1;
			if (printed !== rows) throw new Error(`${args[0]} printed ${count(printed)} rows, and not ${count(rows)}.`);
			return elapsedMs;
		}

		const [listed, shown] = [[], []];
		for (let run = 0; run < 5; run++) {
			listed.push(await time(['list', '--stats'], 10_000));
			shown.push(await time(['ps'], 5000));
		}

		const ratio = median(shown) / median(listed);
		return {
			measure: 'ps among 10,000 agents, 1,000 busy',
			figure: `${ms(median(shown))}, ${times(ratio)}`,
			baseline: `list --stats: ${ms(median(listed))}`,
			...atMost(ratio, 1.5, '×'),
		};
	});
}
