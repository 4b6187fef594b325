import {type MockAgentOptions, mockAgent} from './mock-agent.js';
import {until} from './wait.js';

export const statsReply = (id: string, prompt: object, fields = {}) =>
	JSON.stringify({
		name: 'agents',
		id,
		started: '2026-01-02T03:04:05Z',
		endpoints: [
			{name: 'status', num_requests: 5000, num_errors: 0},
			{name: 'prompt', ...prompt},
		],
		...fields,
	});

/** A mock agent that answers `$SRV.STATS` with `counters`, which the test may change. */
export async function countingAgent(server: {url: string}, counters: object, options: MockAgentOptions = {}) {
	const agent = await mockAgent(server, options);
	const polls = {single: 0, sweeps: 0};
	const figures = {num_requests: 0, num_errors: 0, ...counters};
	for (const [kind, subject] of [
		['single', `$SRV.STATS.agents.${agent.instanceId}`],
		['sweeps', '$SRV.STATS.agents'],
	]) {
		agent.nc.subscribe(subject, {
			callback(_error, message) {
				polls[kind]++;
				message.respond(statsReply(agent.instanceId, figures));
			},
		});
	}

	await agent.nc.flush();
	return {...agent, counters: figures, polls};
}

/** Starts `watch --metrics` on a free port of the loopback interface. */
export async function startExporter(cli, args: string[] = []) {
	const watch = cli.spawn(['watch', '--metrics', '0', ...args]);
	const url = await until(() => /http:\S+/.exec(watch.stderr())?.[0]);
	return {watch, url, scrape: async () => (await fetch(url)).text()};
}
