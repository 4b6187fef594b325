import {setTimeout as sleep} from 'node:timers/promises';
import {openConversation, openReply} from '../harness/console.js';
import {median, now, slope} from '../harness/numbers.js';
import {startBus} from '../harness/processes.js';
import {atMost, megabytes, percent} from '../harness/report.js';
import {scoped} from '../harness/scope.js';
import {meter, rssMb} from '../harness/usage.js';

/** For each second. In 30 minutes that is 19,800 instances that come and go. */
const churn = {restarts: 10, newAddresses: 1};
const samplesPerMinute = 30;
/** What counts as flat, in MB a minute. */
const maxSlope = 1;

async function streamReply(terminal, bus) {
	await openReply(terminal, bus);
	await bus.call('write', {upTo: 500, perSecond: 100});
	await bus.call('end');
}

async function sampleMinute(pid, startedAt) {
	const samples = [];
	while (samples.length < samplesPerMinute) {
		await sleep(60_000 / samplesPerMinute);
		samples.push({x: (now() - startedAt) / 60_000, y: rssMb(pid)});
	}

	return samples;
}

/** 10,000 signed agents that restart and move, and one streamed reply a minute. */
export async function* soak(workspace, {minutes}) {
	const samples = [];
	const firstRss = await scoped(async defer => {
		const bus = await startBus(workspace, defer, {size: 10_000, isSigned: true});
		const terminal = await openConversation(workspace, defer, bus, {label: 'soak'});
		await sleep(10_000);
		const [rss, startedAt] = [rssMb(terminal.pid), now()];
		await bus.call('churn', churn);
		for (let minute = 1; minute <= minutes; minute++) {
			const used = meter(terminal.pid);
			const [taken] = await Promise.all([sampleMinute(terminal.pid, startedAt), streamReply(terminal, bus)]);
			samples.push(...taken);
			const usage = `${megabytes(median(taken.map(({y}) => y)))}, ${percent(used().percent)} CPU`;
			const fleet = /\d+ online[^─]*/.exec(await terminal.catchUp())?.[0].trim();
			console.log(`soak       minute ${minute}: ${usage}, ${fleet}`);
		}

		return rss;
	});

	const highest = Math.max(...samples.map(({y}) => y));
	const half = samples.length / 2;
	const [early, late] = [slope(samples.slice(0, half)), slope(samples.slice(half))];
	yield {
		measure: `highest memory in ${minutes} min of churn`,
		figure: megabytes(highest),
		baseline: `before the churn: ${megabytes(firstRss)}`,
		...atMost(highest, 220, ' MB'),
	};
	yield {
		measure: '  slope over the second half',
		figure: `${late.toFixed(2)} MB/min`,
		baseline: `first half: ${early.toFixed(2)} MB/min`,
		...atMost(late, maxSlope, ' MB/min'),
	};
}
