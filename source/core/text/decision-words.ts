import type {Decision} from '../../library/identity/receipt.js';

const approving = /^(?:y|yes|approved?)[.!]?$/i;
const rejecting = /^(?:n|no|reject(?:ed)?)[.!]?$/i;

/** What a typed answer decides. Anything more than the one word, such as "yes, but later", decides nothing. */
export function decisionIn(answer: string): Decision | undefined {
	if (approving.test(answer.trim())) return 'approve';
	return rejecting.test(answer.trim()) ? 'reject' : undefined;
}
