// What was measured of the four coding agents that `serve` knows by name.
import path from 'node:path';
import {homeOf} from '../../library/connection/files.js';
import type {Env} from '../../library/connection/options.js';
import type {ProgramCommand} from '../programs/find.js';

export type Audience = {
	/** Whether someone other than a prompt's sender decides what the agent may do. */
	readonly hasApprovers: boolean;
	/** Whether all who can prompt are one person, from whom no conversation need be kept. */
	readonly hasOneSender: boolean;
};

export type KnownAgent = {
	/** The first part of its address. */
	readonly agent: string;
	readonly title: string;
	/** What starts it as an ACP agent. */
	readonly command: ProgramCommand;
	/** The npm package of that command, and the version that the tests run. */
	readonly package: string;
	readonly version: string;
	/** The `agentInfo.name` that it reports. */
	readonly reportsAs: string;
	/** The major version of Node that it needs on the PATH. */
	readonly node?: number;
	readonly logIn: string;
	/** The modes that ask before any change. `serve` selects the first. */
	readonly askingModes: readonly [string, ...string[]];
	/** The mode that it moves to when a person allows all edits. */
	readonly editingMode?: string;
	/**
	 * The argument that says in which folder a command runs, or `note` for the text beside it. The model can write any of
	 * these, so only the one that the agent obeys is believed. Missing if a command always runs in the agent's folder.
	 */
	readonly commandFolderIn?: 'cwd' | 'workdir' | 'note';
	/** The variables that it needs, as well as the mode, before it asks for permission. */
	readonly env?: Env;
	/** The `_meta` of a request that opens a session, for settings that no variable reaches. */
	sessionMeta?(audience: Audience, env: Env): Record<string, unknown>;
	/** Whether it would ask a second model for a title, which gets the first prompt and may write to the folder. */
	readonly needsTitle?: boolean;
	/** Whether images must go as embedded files, since it drops image blocks from a prompt that has any other file. */
	readonly embedsImages?: boolean;
	/** What it does without asking in the mode that we select. */
	readonly unasked: string;
};

/**
 * With these, Claude Code makes branches and files unasked, starts work that nobody is watching, or prompts the machine's
 * other sessions, which may be another sender's.
 */
const unwatchedClaudeTools = [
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

function claudeOptions({hasApprovers, hasOneSender}: Audience, env: Env) {
	// Unasked, it reads every conversation that was held in its folder, and writes notes that all later ones get.
	// A rule that only asks would not hold for commands such as grep.
	const sessions = path.join(claudeHomeOf(env), 'projects').replace(/[*?[\]]/g, '\\$&');
	const apart = {autoMemoryEnabled: false, permissions: {deny: [`Read(/${sessions}/**)`]}};
	return {
		disallowedTools: unwatchedClaudeTools,
		// It reads any file that a prompt names as @path, which is the sender's to allow only if there are no approvers.
		verbatimPrompts: hasApprovers,
		// It can enter plan mode unasked, where a model would otherwise approve its commands.
		settings: {useAutoModeDuringPlan: false, ...(!hasOneSender && apart)},
	};
}

export const knownAgents = {
	claude: {
		agent: 'claude-code',
		title: 'Claude Code',
		command: ['claude-agent-acp'],
		package: '@agentclientprotocol/claude-agent-acp',
		version: '0.117.1',
		reportsAs: '@agentclientprotocol/claude-agent-acp',
		node: 22,
		logIn: 'Run claude and type /login, or set ANTHROPIC_API_KEY.',
		askingModes: ['default', 'plan'],
		editingMode: 'acceptEdits',
		env: {
			// Otherwise a `cd` lasts, and later questions would name the wrong folder.
			CLAUDE_BASH_MAINTAIN_PROJECT_WORKING_DIR: '1',
			// It would take up their results after the reply had ended, when nobody hears what it says or asks.
			CLAUDE_CODE_DISABLE_BACKGROUND_TASKS: '1',
		},
		sessionMeta: (audience, env) => ({claudeCode: {options: claudeOptions(audience, env)}}),
		unasked: 'reading files in its folder, and commands that only read there, such as ls',
	},
	codex: {
		agent: 'codex',
		title: 'Codex',
		command: ['codex-acp'],
		package: '@agentclientprotocol/codex-acp',
		version: '2.14.1',
		reportsAs: '@agentclientprotocol/codex-acp',
		node: 22,
		logIn: 'Run: codex login',
		askingModes: ['read-only'],
		commandFolderIn: 'cwd',
		needsTitle: true,
		unasked: 'any command in a sandbox that cannot write, but can read every file that you can',
	},
	gemini: {
		agent: 'gemini',
		title: 'Gemini CLI',
		command: ['gemini', '--acp'],
		package: '@google/gemini-cli',
		version: '0.72.0',
		reportsAs: 'gemini-cli',
		node: 20,
		logIn: 'Run gemini and sign in, or set GEMINI_API_KEY.',
		askingModes: ['default', 'plan'],
		editingMode: 'autoEdit',
		commandFolderIn: 'note',
		embedsImages: true,
		unasked: 'reading files in its folder, and commands that only read there, such as cat',
	},
	opencode: {
		agent: 'opencode',
		title: 'OpenCode',
		command: ['opencode', 'acp'],
		package: 'opencode-ai',
		version: '1.19.5',
		reportsAs: 'OpenCode',
		logIn: 'Run: opencode auth login',
		askingModes: ['build', 'plan'],
		commandFolderIn: 'workdir',
		// The tools of MCP servers are named `server_tool`.
		// A subagent's questions never reach an ACP client, so its `task` would wait for ever.
		env: {OPENCODE_PERMISSION: JSON.stringify({bash: 'ask', edit: 'ask', webfetch: 'ask', '*_*': 'ask', task: 'deny'})},
		unasked: 'reading files in its folder',
	},
} as const satisfies Record<string, KnownAgent>;

export type AgentName = keyof typeof knownAgents;

export const isAgentName = (word: string): word is AgentName => Object.hasOwn(knownAgents, word);

/** Where Claude Code keeps the user's settings and sessions. */
export const claudeHomeOf = (env: Env): string =>
	path.resolve(env.CLAUDE_CONFIG_DIR || path.join(homeOf(env), '.claude'));

/** Where Codex keeps the user's settings and sessions. */
export const codexHomeOf = (env: Env): string => path.resolve(env.CODEX_HOME || path.join(homeOf(env), '.codex'));
