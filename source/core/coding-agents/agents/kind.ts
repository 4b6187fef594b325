// All that the rest of the program may know of a coding agent. No file outside this folder tests for a vendor's name.

import type {AuthMethod, SessionUpdate} from '@agentclientprotocol/sdk';
import type {Env} from '../../../library/connection/options.js';
import type {AgentHooks} from '../../hooks/agent-hooks.js';
import type {ProgramCommand} from '../../programs/find.js';
import type {ReportedCall} from '../reported-call.js';
import type {Allowance} from '../trust/allowances.js';
import type {KindControls} from './controls.js';

/** Who can prompt the agent, and who decides for it. */
export type Audience = {
	/** Whether someone other than a prompt's sender decides what the agent may do. */
	readonly hasApprovers: boolean;
	/** Whether senders are kept from each other and from the host. They need not be if all are the host's own user. */
	readonly separatesSenders: boolean;
};

/** Where and for whom an agent is about to start. */
export type Start = Audience & {
	readonly command: ProgramCommand;
	/** Whether the command is someone's own way to start the agent, which need not pass on what we add. */
	readonly isWrapped: boolean;
	readonly folder: string;
	readonly env: Env;
	/** The operator's choice, in place of the mode that asks. */
	readonly mode?: string;
	/** The variables that the operator lets its commands see, where senders are kept from the rest. */
	readonly passedVariables: readonly string[];
	/** The project's own settings, which it is to obey. */
	readonly projectFiles: readonly string[];
	readonly isTrusted: boolean;
};

/** What a launch has put in force. Every promise that a person reads is made from this. */
export type Guarantee = {
	/** The modes that ask before any change. A session starts in the first. */
	readonly askingModes: readonly string[];
	/** What it does without asking in those modes. Missing if we cannot know. */
	readonly unasked?: readonly string[];
	/** Folders that it reads unasked, although it is otherwise kept to its own. */
	readonly readsAlso?: readonly string[];
	/** What else the operator should be told at the start. */
	readonly notes?: readonly string[];
};

export type Launch = {
	readonly command: ProgramCommand;
	readonly env: Env;
	/** The `_meta` of a request that opens a session, for settings that no variable reaches. */
	readonly sessionMeta?: Record<string, unknown>;
	readonly guarantee: Guarantee;
	/** Set if it would offer to allow all edits, and then fail the edit. */
	readonly asksForEachEdit?: boolean;
};

/** Where an agent finds settings that can run commands or allow steps. */
export type AgentSettings = {
	/** The files and folders that it looks for in a project, from its own folder up to the repository's root. */
	readonly projectFiles: readonly string[];
	/** Those that it also looks for above that. */
	readonly inheritedFiles?: readonly string[];
	/** The project's file in which it saves an answer of "always". */
	readonly savesRulesIn?: string;
	/** Set if it leaves out the settings of a folder that is not trusted, even over ACP. */
	readonly ignoresUntrusted?: boolean;
	/** The folders of the user's own settings, which need no trust. */
	userFolders(env: Env): string[];
	/** Whether its own terminal has been told that the folder is trusted. */
	isTrusted?(folder: string, env: Env): boolean;
	/** What would allow a step without the approvers, in these files or the user's, whatever we launch it with. */
	allowances(projectFiles: readonly string[], env: Env): Allowance[];
};

/** The npm package of an agent's command, at the version that the tests run. */
export type Release = {
	readonly package: string;
	readonly version: string;
	/** The `agentInfo.name` that it reports. */
	readonly reportsAs: string;
	/** The major version of Node that it needs on the PATH. */
	readonly node?: number;
};

/** What an agent tells us in a turn. ACP has no words of its own for the last two. */
export type AgentUpdate =
	| SessionUpdate
	/** It asks its model again, and so drops what that had begun to say. */
	| {readonly sessionUpdate: 'retrying'; readonly reason?: string}
	/** The turn has failed, however it is said to end. Any text that follows is the error. */
	| {readonly sessionUpdate: 'failing'};

export type AgentKind = {
	/** What a person types for it. */
	readonly name: string;
	/** The first part of its address. */
	readonly agent: string;
	readonly title: string;
	/** What starts it as an ACP agent. */
	readonly command: ProgramCommand;
	/** Missing for an agent that we do not know. */
	readonly release?: Release;
	readonly logIn: string;
	readonly settings?: AgentSettings;
	/** Missing if `hook` does not work with it. */
	readonly hooks?: AgentHooks;
	/** The mode that it moves to when a person allows all edits. */
	readonly editingMode?: string;
	/** What that mode allows beyond what its name says. */
	readonly editingAlso?: string;
	/** Whether it would ask a second model for a title, which gets the first prompt and may write to the folder. */
	readonly needsTitle?: boolean;
	/** Whether images must go as embedded files, since it drops image blocks from a prompt that has any other file. */
	readonly embedsImages?: boolean;
	readonly controls?: KindControls;
	/** Pieces one of its tool calls together from several updates. */
	readonly Call: typeof ReportedCall;
	/** Throws if it cannot be made to keep its promise to this audience. */
	launch(start: Start): Launch | Promise<Launch>;
	/** An update as plain ACP would have put it. */
	normalise?(update: SessionUpdate): AgentUpdate;
	/** A way to log in that needs no person and ends no other login. */
	loginMethod?(offered: readonly AuthMethod[], env: Env, folder: string): string | undefined;
};

export type KnownAgent = AgentKind & {
	readonly release: Release;
	/** The variables that it sets for the commands that it runs. */
	readonly marks: readonly string[];
};

export type HookAgent = KnownAgent & {readonly hooks: AgentHooks};
