import type {Decision} from '../../library/identity/receipt.js';

const approving = /^(?:y|yes|approved?)[.!]?$/i;
const rejecting = /^(?:n|no|reject(?:ed)?)[.!]?$/i;

/** What a typed answer decides. Anything more than the one word, such as "yes, but later", decides nothing. */
export function decisionIn(answer: string): Decision | undefined {
	if (approving.test(answer.trim())) return 'approve';
	return rejecting.test(answer.trim()) ? 'reject' : undefined;
}

/** Whether some agent could take this answer as permission. Agents have words of their own, so it errs towards yes. */
export const mayAllow = (answer: string): boolean =>
	/^\s*(?:y|yes|approved?|allow|accept|always|once|ok|okay|sure|proceed|confirm)\b/i.test(answer);
