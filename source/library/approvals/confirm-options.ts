import type {Tracker} from '../caller/tracker.js';
import {defaultDecisionMs, maxTimerMs} from '../protocol/durations.js';
import type {Attachment} from '../protocol/envelope.js';
import {checkOptionNames, Failure} from '../protocol/failure.js';
import type {Trace} from '../trace/thread.js';
import type {Evidence} from './evidence.js';
import type {ApprovalVerdict} from './judge.js';
import type {KeyList} from './key-list.js';
import type {Policy} from './policy.js';
import type {ApprovalRequest} from './request.js';

export type AddressNews =
	| {readonly type: 'asked'; readonly address: string}
	/** `text` may quote whoever answered, so treat it as untrusted. */
	| {readonly type: 'note'; readonly address: string; readonly text: string};

export type ApprovalNews =
	| AddressNews
	/** How it stands: at the start, when the key list changes, and when an approval is held back. */
	| {readonly type: 'waiting'; readonly verdict: ApprovalVerdict; readonly request: ApprovalRequest}
	| {readonly type: 'decided'; readonly verdict: ApprovalVerdict; readonly evidence: Evidence};

export type ConfirmOptions = {
	readonly text: string;
	readonly attachments?: readonly Attachment[];
	readonly policy: Policy;
	/** A function is called again for each receipt and at the end, so that a change to the list counts at once. */
	readonly keys: KeyList | (() => KeyList);
	/** How long people have, in milliseconds. The default is an hour. */
	readonly within?: number;
	/** Withdraws the request. If its reason is a string, the people who were asked see it. */
	readonly signal?: AbortSignal;
	onNews?(news: ApprovalNews): void;
	/** More fields for the envelope, which people sign with the rest. */
	readonly extras?: Readonly<Record<string, unknown>>;
	/** The asker's public key, if they have one besides the login's. Its owner cannot approve alone. */
	readonly askingKey?: string;
	/** A started tracker on the same connection, if there is one already. */
	readonly tracker?: Tracker;
	readonly trace?: Trace;
};

const optionNames = [
	'text',
	'attachments',
	'policy',
	'keys',
	'within',
	'signal',
	'onNews',
	'extras',
	'askingKey',
	'tracker',
	'trace',
] satisfies (keyof ConfirmOptions)[];

/** Throws if an option is misspelt or unusable. Gives the options with their defaults. */
export function checkConfirmOptions(options: ConfirmOptions): ConfirmOptions & {readonly within: number} {
	checkOptionNames('confirm()', options, optionNames);
	const {text, within = defaultDecisionMs} = options;
	if (!text?.trim()) throw new Failure('invalid', 'A request for approval needs some text.');
	if (!(within > 0 && within <= maxTimerMs))
		throw new Failure('invalid', '`within` must be a number of milliseconds, of at most 24 days.');
	return {...options, within};
}
