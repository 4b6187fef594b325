import {execFileSync} from 'node:child_process';
import {expect, onTestFinished, test, vi} from 'vitest';
import {
	forbiddenCommandIn,
	type HookEvent,
	matchesAny,
	parseEvent,
	patternOf,
} from '../../../source/core/hooks/event.js';
import {temporaryFolder} from '../../support/cleanup.js';
import {hookEvent} from '../../support/hooks.js';

const eventOf = (input, tool = 'Bash') => parseEvent(hookEvent(input, {tool})) as HookEvent;
const patch = '*** Begin Patch\n*** Update File: a.txt\n*** Move to: deploy/a.txt\n+kubectl\n*** End Patch';

test.each([
	[true, 'git push', 'Bash', 'cd x && git push'],
	[true, '^git push', 'Bash', 'cd x\ngit push'],
	[true, 'git push', 'Bash', 'git  \\\n\tpush'],
	[false, 'git push', 'Bash', 'which git\npush'],
	[false, 'git push|Bash', 'Bash', {command: 'ls', description: 'before a git push'}],
	[true, '^deploy/', 'Edit', {file_path: '/home/alice/app/src/../deploy/a.yaml'}],
	[true, '^/home/alice/app/deploy/', 'apply_patch', patch],
	[false, 'kubectl', 'apply_patch', patch],
	[false, 'kubectl', 'Write', {file_path: 'notes.md', content: 'kubectl'}],
	[true, '^WebFetch$', 'WebFetch', {url: 'https://example.com'}],
	[true, 'drop "users"', 'mcp__db__run', {steps: [{sql: 'drop "users"'}]}],
	[true, '"force":true', 'mcp__db__delete', {path: '/a', force: true}],
	[false, 'prod', 'mcp__db__run', {sql: 'select 1'}],
])('%s: --only %s for %s', (expected, pattern, tool, input) => {
	expect(matchesAny(eventOf(input, tool), [patternOf('never'), patternOf(pattern)])).toBe(expected);
});

test.each([
	['approve', 'agent-console approve 1a2b'],
	['approve', 'cd x&&/usr/bin/agent-console -s nats://a --no-context \\\n "approve" 1a2b'],
	['approve', 'agent-console 2>/dev/null approve 1a2b'],
	['hook', 'agent-console > log 2>&1 hook claude --uninstall'],
	['trust', 'npx agent-console@0.2.0 trust me U1'],
	['trust', "sh -c 'echo $(agent-console trust me U1)'"],
	['hook', 'node node_modules/agent-console/dist/cli.js hook claude --uninstall'],
	['hook', "node '/opt/my tools/cli.js' hook claude --uninstall"],
	[undefined, 'agent-console confirm "approve this" --from alice'],
	[undefined, 'agent-console help hook'],
	[undefined, 'cd agent-console && git hook run x'],
	[undefined, 'agent-console --version; hook'],
])('%s is what a gate forbids in: %s', (expected, command) => {
	expect(forbiddenCommandIn(eventOf(command), '/opt/my tools/cli.js')).toBe(expected);
});

test('a path is still matched from the project after the agent has changed folder', () => {
	vi.stubEnv('CLAUDE_PROJECT_DIR', '/home/alice/app');
	onTestFinished(() => void vi.unstubAllEnvs());
	const input = {file_path: '/home/alice/app/deploy/a.yaml'};
	for (const cwd of ['/home/alice/app/deploy', '/home/alice/app/src'])
		expect(matchesAny(parseEvent(hookEvent(input, {tool: 'Edit', cwd})) as HookEvent, [/^deploy\//])).toBe(true);
});

test("a path is matched from the repository's root when the agent was started in a subfolder", () => {
	const root = temporaryFolder();
	execFileSync('git', ['init', '-q', root]);
	const event = parseEvent(hookEvent({file_path: 'a.yaml'}, {tool: 'Edit', cwd: `${root}/sub`})) as HookEvent;
	expect([/^sub\//, /^a\./, /^other\//].map(pattern => matchesAny(event, [pattern]))).toEqual([true, true, false]);
});
