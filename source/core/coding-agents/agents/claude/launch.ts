import path from 'node:path';
import {ownSettings} from '../../agent-settings.js';
import type {Launch, Start} from '../kind.js';
import {claudeHomeOf} from './home.js';
import {ownProgram} from './own-program.js';

/**
 * With these, Claude Code makes branches and files unasked, starts work that nobody is watching, or prompts the machine's
 * other sessions, which may be another sender's.
 */
const unwatchedTools = [
	'EnterWorktree',
	'ExitWorktree',
	'Agent(isolation:*)',
	'CronCreate',
	'CronDelete',
	'ScheduleWakeup',
	'Monitor',
	'Workflow',
	'ListAgents',
	'SendMessage',
];

const askingTools = ['Bash', 'Edit', 'Write', 'NotebookEdit', 'WebFetch', 'WebSearch'];

/** All that it gets where it serves others, besides the tools of MCP servers. So a new tool is off until we know it. */
const servedTools = [
	...askingTools,
	...['Read', 'Glob', 'Grep', 'LSP', 'ListMcpResourcesTool', 'ReadMcpResourceTool'],
	...['Agent', 'Skill', 'ToolSearch', 'AskUserQuestion', 'EnterPlanMode', 'ExitPlanMode', 'ReportFindings'],
	...['TodoWrite', 'TaskCreate', 'TaskGet', 'TaskList', 'TaskUpdate'],
];

/** A rule that asks beats one that allows, a skill's `allowed-tools` and a hook's allow. It beats no denial. */
const approversRules = {ask: [...askingTools, 'mcp__*'], blockReadsOutsideWorkingDirectories: true};

function optionsFor({hasApprovers, separatesSenders, env}: Start) {
	// Unasked, it reads every conversation that was held in its folder, and writes notes that all later ones get.
	// A rule that only asks would not hold for commands such as grep.
	const sessions = path.join(claudeHomeOf(env), 'projects').replace(/[*?[\]]/g, '\\$&');
	const permissions = {deny: [`Read(/${sessions}/**)`], ...(hasApprovers && approversRules)};
	return {
		disallowedTools: unwatchedTools,
		...(separatesSenders && {tools: servedTools}),
		// It reads any file that a prompt names as @path, which is the sender's to allow only if there are no approvers.
		verbatimPrompts: hasApprovers,
		settings: {
			// It can enter plan mode unasked, where a model would otherwise approve its commands.
			useAutoModeDuringPlan: false,
			...(separatesSenders && {autoMemoryEnabled: false, permissions}),
			...(hasApprovers && {sandbox: {autoAllowBashIfSandboxed: false}}),
		},
	};
}

export async function launch(start: Start): Promise<Launch> {
	const {command, env, isWrapped, hasApprovers} = start;
	const {program, notes} = isWrapped ? {program: undefined, notes: []} : await ownProgram(env);
	const others = hasApprovers
		? []
		: [
				'commands that only read there, such as ls',
				'any file that a prompt names as @path',
				'fetching well-known manuals',
			];
	return {
		command,
		env: {
			...env,
			...(program && {CLAUDE_CODE_EXECUTABLE: program}),
			// Otherwise a `cd` lasts, and later questions would name the wrong folder.
			CLAUDE_BASH_MAINTAIN_PROJECT_WORKING_DIR: '1',
			// It would take up their results after the reply had ended, when nobody hears what it says or asks.
			CLAUDE_CODE_DISABLE_BACKGROUND_TASKS: '1',
		},
		sessionMeta: {
			claudeCode: {options: optionsFor(start), emitRawSDKMessages: [{type: 'system', subtype: 'api_retry'}]},
		},
		guarantee: {
			askingModes: ['default', 'plan'],
			unasked: ['reading files in its folder', ...others, ownSettings(start)],
			notes,
		},
	};
}
