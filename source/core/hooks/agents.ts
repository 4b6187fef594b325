// How Claude Code and Codex differ, where hooks are concerned.
import path from 'node:path';
import type {Env} from '../../library/connection/options.js';
import {claudeHomeOf} from '../coding-agents/agents/claude/home.js';
import {codexHomeOf} from '../coding-agents/agents/codex/home.js';
import {eventNames, type HookKind} from './event.js';

export type HookAgent = {
	readonly name: 'claude' | 'codex';
	readonly title: string;
	/** Its settings file for one project, relative to that project's folder. */
	readonly projectFile: string;
	userFile(env: Env): string;
	/** The names that a matcher can match, besides those of MCP tools. */
	readonly tools: readonly string[];
	/** A matcher that fits this is a list of whole names. Any other is a regular expression. */
	readonly nameList: RegExp;
	/** Tools whose prompt wants more than a yes or a no, and so can be answered only at the agent's own terminal. */
	readonly interactiveTools: readonly string[];
};

const claudeTools = `Agent AskUserQuestion Bash CronCreate CronDelete CronList Edit EnterPlanMode EnterWorktree ExitPlanMode
ExitWorktree Glob Grep ListAgents ListMcpResourcesTool LSP Monitor MultiEdit NotebookEdit PowerShell Read
ReadMcpResourceTool ReportFindings ScheduleWakeup SendMessage Skill Task TaskCreate TaskGet TaskList TaskOutput TaskStop
TaskUpdate TodoWrite ToolSearch WebFetch WebSearch Workflow Write`;

export const hookAgents: readonly HookAgent[] = [
	{
		name: 'claude',
		title: 'Claude Code',
		projectFile: '.claude/settings.local.json',
		userFile: env => path.join(claudeHomeOf(env), 'settings.json'),
		tools: claudeTools.split(/\s/),
		nameList: /^[\w|, -]+$/,
		interactiveTools: ['AskUserQuestion', 'ExitPlanMode'],
	},
	{
		name: 'codex',
		title: 'Codex',
		projectFile: '.codex/hooks.json',
		userFile: env => path.join(codexHomeOf(env), 'hooks.json'),
		// In a matcher, Edit and Write are other names for apply_patch.
		tools: ['Bash', 'apply_patch', 'Edit', 'Write', 'view_image', 'spawn_agent'],
		nameList: /^[\w|]+$/,
		interactiveTools: [],
	},
];

/** `failed` is anything but a decision: no answer in time, no server, bad input or a fault of ours. */
export type HookOutcome = {readonly type: 'approved' | 'rejected' | 'failed'; readonly reason: string};

/** What to print for the agent. With nothing, it goes on as it would have without the hook. */
export function answerOf(
	agent: HookAgent | undefined,
	kind: HookKind,
	{type, reason}: HookOutcome,
): object | undefined {
	const answer = (fields: object): object => ({hookSpecificOutput: {hookEventName: eventNames[kind], ...fields}});
	const isApproved = type === 'approved';
	if (kind === 'prompts') {
		if (type === 'failed') return undefined;
		return answer({decision: isApproved ? {behavior: 'allow'} : {behavior: 'deny', message: reason}});
	}

	// Codex takes an `allow` from a gate for a failed hook.
	if (isApproved && agent?.name === 'codex') return undefined;
	return answer({permissionDecision: isApproved ? 'allow' : 'deny', permissionDecisionReason: reason});
}
