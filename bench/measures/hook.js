import {median} from '../harness/numbers.js';
import {startBus, timeBareNode, timeNode} from '../harness/processes.js';
import {atMost, ms, times} from '../harness/report.js';
import {scoped} from '../harness/scope.js';

const runs = 31;

const eventOf = command =>
	JSON.stringify({cwd: '/srv/app', hook_event_name: 'PreToolUse', tool_name: 'Bash', tool_input: {command}});

function rowOf(measure, figures, baselineName, baselines, limit) {
	const ratio = median(figures) / median(baselines);
	return {
		measure,
		figure: `${ms(median(figures))}, ${times(ratio)}`,
		baseline: `${baselineName}: ${ms(median(baselines))}`,
		...(limit && atMost(ratio, limit, '×')),
	};
}

/** Whole processes, in turns. The approver answers at once, and `confirm` sends a text and a file as the hook does. */
export async function* hook(workspace) {
	yield* await scoped(async defer => {
		const {url, call} = await startBus(workspace, defer, {size: 100});
		const {key} = await call('approver');
		async function time(args, input, expected) {
			const line = [...workspace.program(args[0]), ...args, '--from', key, '--server', url, '--no-context'];
			const {elapsedMs, output} = await timeNode(workspace, line, input);
			if (!expected.test(output)) throw new Error(`${args[0]} printed: ${output}`);
			return elapsedMs;
		}

		const gate = ['hook', 'claude', '--entry-version', '1', '--gate', 'Bash', '--only', 'kubectl|git push'];
		const [bare, passed, confirms, asked] = [[], [], [], []];
		for (let run = 0; run < runs; run++) {
			bare.push(await timeBareNode(workspace));
			passed.push(await time(gate, eventOf('git status'), /^$/));
			confirms.push(await time(['confirm', 'Run git push?'], '{"command":"git push"}', /approved by/));
			asked.push(await time(gate, eventOf('git push'), /^$/));
		}

		return [
			rowOf('a hook that --only passes over', passed, 'node -e 0', bare, 1.5),
			rowOf('a hook that asks one approver, among 100', asked, 'confirm', confirms),
		];
	});
}
