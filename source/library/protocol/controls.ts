// The extension `controls`: a conversation's options, commands and progress as typed data, and requests to change them.

/** The name of the extension that an endpoint advertises, and of its field in the envelope. */
export const controlsExtension = 'controls';

export type CommandCall = {readonly name: string; readonly input?: string};

/** What a request asks of the extension. */
export type Controls = {
	/** Asks for updates, and for the choices of each question. */
	readonly updates?: boolean;
	/** Values for options, by their IDs. They are set first, and if one cannot be, nothing else is done. */
	readonly set?: Readonly<Record<string, string>>;
	/** Says that a person has agreed to what the mode in `set` covers. */
	readonly confirmed?: boolean;
	/** One of the agent's commands, which runs in place of the prompt. */
	readonly command?: CommandCall;
	/** Asks for the conversation's transcript, in place of an answer to the prompt. */
	readonly resume?: boolean;
	/** A request about the conversation. It is no prompt, and so does not wait for one to end. */
	readonly request?: 'state' | 'list' | 'release' | 'forget';
};

/** From the tightest to the loosest. A `sandboxed` mode asks little, and an `unguarded` one has no sandbox either. */
export const modeLevels = ['plan', 'asks', 'edits', 'sandboxed', 'unguarded'] as const;

export type ModeLevel = (typeof modeLevels)[number];

export type OptionValue = {
	readonly value: string;
	readonly name: string;
	readonly description?: string;
	/** Only a mode has a level. */
	readonly level?: ModeLevel;
	/** Whether a person must agree to this mode's description before it is set. */
	readonly confirm?: boolean;
};

export type AgentOption = {
	/** Whatever an agent calls its mode, model and effort, they are `mode`, `model` and `effort` here. */
	readonly id: string;
	readonly name: string;
	readonly current: string;
	/** Those that this sender may choose. */
	readonly values: readonly OptionValue[];
};

export type AgentCommand = {readonly name: string; readonly description: string; readonly hint?: string};

export type ConversationState = {
	/** The agent's short name, under which its commands are listed. */
	readonly agent: string;
	readonly options: readonly AgentOption[];
	/** By option, the values that an agent which is still starting will be given. `options` follows, and replaces it. */
	readonly expected?: Readonly<Record<string, OptionValue>>;
	readonly commands: readonly AgentCommand[];
	/** Which of `steer`, `list` and `release` this sender may use. */
	readonly can: readonly string[];
	readonly title: string | null;
	readonly branch: string | null;
	/** In tokens. */
	readonly context: {readonly used: number; readonly size: number} | null;
	readonly cost: {readonly amount: number; readonly currency: string} | null;
};

export type PlanStep = {readonly text: string; readonly status: 'pending' | 'in_progress' | 'completed'};

/** `updated` is in milliseconds since 1970. */
export type ListedConversation = {readonly name: string; readonly title: string; readonly updated?: number};

/** What a host tells a caller that asked for updates. All of its text is untrusted. */
export type Update =
	/** Has the fields that have changed since this reply's last one. */
	| ({readonly kind: 'state'} & Partial<ConversationState>)
	| {readonly kind: 'plan'; readonly steps: readonly PlanStep[]}
	/** A `steer` has joined this turn. A `prompt` is an earlier one, in the transcript of a conversation that is resumed. */
	| {readonly kind: 'thought' | 'steer' | 'prompt'; readonly text: string}
	| {readonly kind: 'conversations'; readonly conversations: readonly ListedConversation[]}
	/** The shell command that continues the conversation in the agent's own terminal. */
	| {readonly kind: 'released'; readonly command: string};

/** `answer` is the text to send for this choice. */
export type AnswerChoice = {readonly answer: string; readonly label: string};

/** What a question says of its answers. Any other text may be sent too. */
export type QuestionForm = {
	readonly choices?: readonly AnswerChoice[];
	/** Whether an answer may allow a step. */
	readonly isPermission?: boolean;
};
