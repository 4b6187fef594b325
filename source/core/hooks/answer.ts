import {eventNames, type HookKind} from './event.js';

/** `failed` is anything but a decision: no answer in time, no server, bad input or a fault of ours. */
export type HookOutcome = {readonly type: 'approved' | 'rejected' | 'failed'; readonly reason: string};

/** What to print for the agent. With nothing, it goes on as it would have without the hook. */
export function answerOf(kind: HookKind, {type, reason}: HookOutcome): object | undefined {
	const answer = (fields: object): object => ({hookSpecificOutput: {hookEventName: eventNames[kind], ...fields}});
	const isApproved = type === 'approved';
	// A gate only adds. An `allow` would skip the agent's own question, and so whoever else must be asked.
	if (kind === 'gate')
		return isApproved ? undefined : answer({permissionDecision: 'deny', permissionDecisionReason: reason});
	if (type === 'failed') return undefined;
	return answer({decision: isApproved ? {behavior: 'allow'} : {behavior: 'deny', message: reason}});
}
