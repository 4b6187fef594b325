// What differs between the coding agents that have hooks. Each has its own in `coding-agents/agents`.
import type {Env} from '../../library/connection/options.js';
import type {ToolCall} from '../coding-agents/tool-call.js';
import type {ProgramCommand} from '../programs/find.js';
import type {HookEvent} from './event.js';

/** Our entries in one settings file of an agent that would start with this command and these variables. */
export type InstalledHooks = {
	readonly file: string;
	readonly commands: readonly string[];
	/** Where the agent starts. It is missing if only the user's own settings are in question. */
	readonly folder?: string;
	readonly agentCommand: ProgramCommand;
	readonly env: Env;
};

/** Why an agent would not run a hook, with the remedy. `isPending` if it only waits for the person to trust it. */
export type Obstacle = {readonly cause: string; readonly isPending?: boolean};

export type AgentHooks = {
	/** The names that a matcher can match, besides those of MCP tools. */
	readonly tools: readonly string[];
	/** Sets of tools that do the same thing, so that a gate on one must cover the rest. */
	readonly alikeTools: readonly (readonly string[])[];
	readonly editingTools: readonly string[];
	/** Tools whose prompt wants more than a yes or a no, and so can be answered only at the agent's own terminal. */
	readonly interactiveTools: readonly string[];
	/** A matcher that fits this is a list of whole names. Any other is a regular expression. */
	readonly nameList: RegExp;
	/** Whether that may have lookarounds and backreferences. */
	readonly readsLookarounds: boolean;

	userFile(env: Env): string;
	/** Where a hook for this folder belongs. */
	projectFile(folder: string): string;
	/** Every file of the project that may have a hook which was meant for this folder. */
	projectFiles(folder: string): string[];
	/** Has a project's file count in its repository's linked worktrees too. Says where it still does not. */
	extendToWorktrees?(file: string): string | undefined;
	obstacleTo(installed: InstalledHooks): Promise<Obstacle | undefined>;
	/** What to tell someone who has removed a hook from among others. */
	readonly afterRemoval?: string;

	/** The agent's own folder. An event has only that of one command. */
	projectOf(event: HookEvent, context: {readonly env: Env; readonly isInstalled: boolean}): string;
	/** What to show of a call in place of its bare arguments, which are `input`, such as a diff. */
	changesOf(event: HookEvent, input: unknown): Partial<ToolCall> | undefined;
	/** The agent's process, if that need not be the hook's parent. */
	processOf?(env: Env): number;
	/** Tests of whether the person has answered at the agent's own terminal, which it does not tell the hook. */
	signsOfAnswer?(event: HookEvent, env: Env): (() => boolean)[];
};
