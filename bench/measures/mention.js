import {setTimeout as sleep} from 'node:timers/promises';
import {median, now, percentile} from '../harness/numbers.js';
import {projectOf} from '../harness/project.js';
import {atMost, ms} from '../harness/report.js';
import {scoped} from '../harness/scope.js';

const rounds = 4;
/** The start of a name, a piece of a path, scattered letters, and letters that every path has but not in this order. */
const queries = ['8128.txt', 'unit-431/86', 'p7u35tx', 'txttrap'];

/** Keys in the list of files that `@` opens. */
export async function* mention(workspace) {
	const delays = [];
	const openingMs = await scoped(async defer => {
		const {terminal} = await projectOf(workspace, defer, 100_000);
		const openedAt = now();
		terminal.write('@');
		const listedAt = await terminal.shows(/0\.txt/);
		for (const query of Array(rounds).fill(queries).flat()) {
			for (const [index, key] of [...query].entries()) {
				await sleep(50);
				const painted = terminal.paints(`@${query.slice(0, index + 1)}`);
				const writtenAt = now();
				terminal.write(key);
				delays.push((await painted) - writtenAt);
			}

			terminal.write('\x7f'.repeat(query.length));
		}

		return listedAt - openedAt;
	});
	yield {
		measure: 'key to paint in the @ list of 100,000 files, p95',
		figure: `${ms(percentile(delays, 95))}, ${delays.length} keys`,
		baseline: `median: ${ms(median(delays))}`,
		...atMost(percentile(delays, 95), 16, ' ms'),
	};
	yield {measure: '  from the first @ to the list', figure: ms(openingMs)};
}
