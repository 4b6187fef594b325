import {expect, test} from 'vitest';
import {hookAgents} from '../../../source/core/hooks/agents.js';
import {checkMatcher} from '../../../source/core/hooks/matcher.js';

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
