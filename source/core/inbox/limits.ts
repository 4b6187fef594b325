import type {Sender} from '../../library/identity/sender.js';
import {RequestRejectedError} from '../../library/protocol/failure.js';

/** How many requests may wait in all, and from one sender. */
export type Limits = {readonly total: number; readonly each: number};

export const inboxLimits: Limits = {total: 100, each: 20};

/** Anyone can claim any key, so all unverified senders count as one towards the limit for each sender. */
const shareOf = (sender: Sender): string => (sender.trust === 'verified' ? sender.id.user : 'unverified');

export const hasRoom = (waiting: readonly Sender[], sender: Sender, {total, each}: Limits): boolean =>
	waiting.length < total && waiting.filter(other => shareOf(other) === shareOf(sender)).length < each;

export const tooManyWaiting = (where: string): RequestRejectedError =>
	new RequestRejectedError(429, `too many requests are waiting ${where}`, {retry_after_s: 60});
