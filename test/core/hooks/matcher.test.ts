import {expect, test} from 'vitest';
import {hookAgents} from '../../../source/core/coding-agents/agents/known.js';
import {checkMatcher, withAlikeTools} from '../../../source/core/hooks/matcher.js';

const [claude, codex] = hookAgents;

test.each(['*', '.*', 'Bash', 'Edit|Write', 'Bash|mcp__prod__.*', '^(Bash|Edit)$', 'mcp__db__query'])(
	'%s fits both agents',
	matcher => {
		for (const agent of hookAgents) expect(() => checkMatcher(agent, matcher)).not.toThrow();
	},
);

test.each([
	['bash|mcp__prod__.*', claude, 'Did you mean Bash?'],
	['Bash|Wirte', claude, 'Did you mean Write?'],
	['mcp__prod', claude, 'Did you mean mcp__prod__.*?'],
	['Bash(git push:*)', claude, 'add --only'],
	['Bash|', claude, 'empty name'],
	['Bash(', claude, 'regular expression'],
	['apply_patch', claude, 'fits no tool of Claude Code'],
	['shell', codex, 'Did you mean Bash?'],
	['Bash,Edit', codex, 'fits no tool of Codex'],
	['^(?!Read)', codex, 'lookaround'],
])('%s is refused', (matcher, agent, message) => {
	expect(() => checkMatcher(agent, matcher)).toThrow(message);
});

test.each([
	['Bash', claude, 'Bash|Monitor|PowerShell'],
	['Edit, Write', claude, 'Edit, Write|MultiEdit|NotebookEdit'],
	['^Bash$|mcp__prod__.*', claude, '^Bash$|mcp__prod__.*|^Monitor$|^PowerShell$'],
	['*', claude, '*'],
	['Read', claude, 'Read'],
	['Bash|Edit', codex, 'Bash|Edit'],
])('a gate on %s covers the tools that do the same', (matcher, agent, covered) => {
	expect(withAlikeTools(agent, matcher)).toBe(covered);
});
