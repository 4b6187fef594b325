import type {Decision, ReceiptEnvelope} from '../../library/identity/receipt.js';
import type {ConversationState, PlanStep} from '../../library/protocol/controls.js';
import type {Attachment} from '../../library/protocol/envelope.js';
import type {Chain} from '../../library/trace/trace-log.js';

/** A file's name and size. Its content is never stored. */
export type FileNote = {readonly name: string; readonly size: number};

/** Who sent an inbox request. `address` is known only for a verified sender that is a registered agent. */
export type SenderNote = {
	readonly trust: 'verified' | 'claimed' | 'unsigned';
	readonly id?: string;
	readonly name?: string;
	readonly address?: string;
	readonly chain?: Chain;
	/** Set if all this is the word of a desk, at which the request had waited this long before it came here. */
	readonly desk?: {readonly address: string; readonly isTrusted: boolean; readonly waitedMs: number};
};

export const queryOutcomes = ['sent', 'not delivered', 'unconfirmed', 'answered', 'expired', 'unanswerable'] as const;
export type QueryOutcome = (typeof queryOutcomes)[number];

export const outcomes = [
	'complete',
	'error',
	'stalled',
	'incomplete',
	'stopped listening',
	'sent',
	'declined',
	'expired',
	'caller left',
	'cancelled',
	'approved',
	'rejected',
	'answered',
	'not used',
] as const;
export type Outcome = (typeof outcomes)[number];

export type Verdict = {readonly outcome: Outcome; readonly text: string};

/** What an inbox request says of the reply that it wants. Only one with a call ID has any. */
export type Terms = {
	readonly terms?: {
		/** It asks for a decision. */
		readonly confirm?: boolean;
		/** The one reply that passes its gate. */
		readonly expect?: string;
	};
};

/** The first event. `prompt` starts a call of ours, and `request` starts one in the inbox. */
type Opening<File> =
	| {
			readonly type: 'prompt';
			readonly text: string;
			readonly files: readonly File[];
			/** It began another conversation, so the agent knows nothing of the turns before it. */
			readonly startsAnew?: boolean;
			/** It was typed during the reply before it, and did not join that turn. */
			readonly wasQueued?: boolean;
	  }
	| ({
			readonly type: 'request';
			readonly text: string;
			readonly files: readonly File[];
			readonly from: SenderNote;
	  } & Terms);

type Event<File> =
	| Opening<File>
	| {readonly type: 'sender'; readonly from: SenderNote}
	| {readonly type: 'text' | 'status' | 'warning' | 'gap'; readonly text: string}
	/** A `steer` is the person's words in mid-turn, and `earlier` a prompt of a conversation that is resumed. */
	| {readonly type: 'thought' | 'steer' | 'earlier'; readonly text: string}
	| {readonly type: 'plan'; readonly steps: readonly PlanStep[]}
	/** What somebody did with a request at its desk, and their words. */
	| {readonly type: 'notice'; readonly heading: string; readonly text: string}
	| {readonly type: 'file'; readonly file: File}
	| {readonly type: 'query'; readonly query: number; readonly text: string}
	| {readonly type: 'answer'; readonly query: number; readonly outcome: QueryOutcome; readonly text: string}
	/** The key `by` signed exactly this request and reply. */
	| {readonly type: 'receipt'; readonly by: string; readonly decision?: Decision; readonly envelope: ReceiptEnvelope}
	| ({readonly type: 'end'} & Verdict);

export type CallFile = Attachment & {readonly isOurs?: boolean};

/** Something that happened in a call, with its text as it came. The last three are never stored. */
export type CallEvent =
	| Event<CallFile>
	/** What has changed in a coding agent's conversation, such as its mode. */
	| {readonly type: 'state'; readonly state: Partial<ConversationState>}
	/** Says only that the log's `interruption` has been set or cleared. */
	| {readonly type: 'interruption'}
	/** The call's progress or a question's state has changed, short of an outcome. */
	| {readonly type: 'change'};

/** Starts the next page of a long call. `fence` opened a code block that is still open. */
type PageBreak = {readonly type: 'page'; readonly fence?: string};

export type RecordBody = Event<FileNote> | PageBreak;

type Stamp = {
	/** The call's ID. */
	readonly turn: string;
	/** Wall-clock milliseconds since 1970. */
	readonly at: number;
	/** Left out on the first page, which is 0. */
	readonly page?: number;
};

/** An event as it is shown and stored: its text is inert, and holds no seed. */
export type CallRecord = RecordBody & Stamp;

export type OpeningRecord = Opening<FileNote> &
	Stamp & {
		/** The text is not exactly what was sent, so it must not be sent again. */
		readonly altered?: boolean;
	};

export const isOpening = (record: CallRecord): record is OpeningRecord =>
	record.type === 'prompt' || record.type === 'request';
