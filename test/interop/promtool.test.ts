import {spawnSync} from 'node:child_process';
import {readFileSync, writeFileSync} from 'node:fs';
import path from 'node:path';
import {expect, test} from 'vitest';
import {install} from '../../scripts/tools.js';
import {temporaryFolder} from '../support/cleanup.js';
import {cliOn, hostile} from '../support/cli.js';
import {startServer} from '../support/nats.js';
import {newUser} from '../support/secure-servers.js';
import {countingAgent, startExporter} from '../support/stats.js';
import {until} from '../support/wait.js';

function promtool(args: string[], input?: string) {
	const {status, stdout, stderr} = spawnSync(install('promtool'), args, {input, encoding: 'utf8'});
	return {status, output: stdout + stderr};
}

test('promtool accepts the metrics, whatever agents put in their names', async () => {
	const server = await startServer();
	const {seed} = newUser();
	const data = {running: 1, waiting: 0, queued: 2, oldest_s: 1.5, calls: []};
	const long = 'x'.repeat(5000);
	const names = [
		'"} 1\nevil{a="',
		'back\\',
		'\\n',
		hostile,
		'\0',
		'\ud800',
		'\udc00',
		'日本 😀',
		seed,
		`${long}1`,
		`${long}2`,
	];
	for (const name of names) {
		await countingAgent(server, {num_requests: Number.MAX_SAFE_INTEGER, data}, {metadata: {agent: name, owner: name}});
	}

	const {scrape} = await startExporter(cliOn(server));
	// The two long names are cut to the same labels, and so share a series.
	const text = await until(async () => {
		const metrics = await scrape();
		return metrics.match(/^agent_errors_total/gm)?.length === names.length - 1 && metrics;
	});
	expect(text).toContain('agent_oldest_prompt_age_seconds{');
	expect(promtool(['check', 'metrics'], text)).toEqual({status: 0, output: ''});
	expect(promtool(['check', 'metrics'], `${text}bad{a="\n`).status).not.toBe(0);
	const series = text.match(/^\w+\{.*\}/gm);
	expect(new Set(series).size).toBe(series.length);
	expect(text).not.toMatch(new RegExp(`^evil|${seed}`, 'm'));
});

test('promtool accepts the alert rules of the manual, and those for stuck and queued prompts fire', () => {
	const manual = readFileSync(new URL('../../docs/monitoring.md', import.meta.url), 'utf8');
	const file = path.join(temporaryFolder(), 'rules.yml');
	writeFileSync(file, /```yaml\n(.*?)```/s.exec(manual)[1]);
	expect(promtool(['check', 'rules', file])).toEqual({status: 0, output: expect.stringContaining('6 rules found')});

	const series = (metric, name, values) => ({series: `${metric}{name="${name}"}`, values});
	const fires = alertname => ({alertname, eval_time: '10m', exp_alerts: [{exp_labels: {name: 'hung'}}]});
	const input_series = [
		series('agent_stuck', 'hung', '1x10'),
		series('agent_prompts_queued', 'hung', '40x10'),
		series('agent_oldest_prompt_age_seconds', 'hung', '1700+60x10'),
		series('agent_stuck', 'busy', '0x10'),
		series('agent_prompts_queued', 'busy', '3x10'),
		series('agent_oldest_prompt_age_seconds', 'busy', '20x10'),
	];
	const tests = [{interval: '1m', input_series, alert_rule_test: ['AgentStuck', 'AgentBacklog'].map(fires)}];
	writeFileSync(`${file}.test`, JSON.stringify({rule_files: [file], tests}));
	expect(promtool(['test', 'rules', `${file}.test`])).toEqual({status: 0, output: expect.stringContaining('SUCCESS')});
});
