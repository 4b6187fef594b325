export const formatVersion = 1;

/** Names the inbox's file, as an address names a conversation's. */
export const inboxKey = 'inbox';

/** A file's name and size. Its content is never stored. */
export type FileNote = {readonly name: string; readonly size: number};

/** Who sent an inbox request. `address` is known only for a verified sender that is a registered agent. */
export type SenderNote = {
	readonly trust: 'verified' | 'claimed' | 'unsigned';
	readonly id?: string;
	readonly name?: string;
	readonly address?: string;
};

export const queryOutcomes = ['sent', 'not delivered', 'unconfirmed', 'answered', 'expired', 'unanswerable'] as const;
export type QueryOutcome = (typeof queryOutcomes)[number];

export const turnOutcomes = [
	'complete',
	'error',
	'stalled',
	'incomplete',
	'stopped listening',
	'sent',
	'declined',
	'expired',
	'caller left',
] as const;
export type TurnOutcome = (typeof turnOutcomes)[number];

/** One thing that happened in a turn. `prompt` starts a turn of ours, and `request` starts one in the inbox. */
export type TurnEvent =
	| {readonly type: 'prompt'; readonly text: string; readonly files: readonly FileNote[]}
	| {readonly type: 'request'; readonly text: string; readonly files: readonly FileNote[]; readonly from: SenderNote}
	| {readonly type: 'sender'; readonly from: SenderNote}
	| {readonly type: 'text'; readonly text: string}
	| {readonly type: 'status'; readonly text: string}
	| {readonly type: 'warning'; readonly text: string}
	| {readonly type: 'file'; readonly file: FileNote}
	| {readonly type: 'query'; readonly query: number; readonly text: string}
	| {readonly type: 'answer'; readonly query: number; readonly outcome: QueryOutcome; readonly text: string}
	| {readonly type: 'gap'; readonly text: string}
	| {readonly type: 'end'; readonly outcome: TurnOutcome; readonly text: string};

/** `at` is wall-clock milliseconds since 1970. */
export type TurnRecord = TurnEvent & {readonly turn: string; readonly at: number};
