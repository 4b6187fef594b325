// A request's terms, in the words that the console and the commands share.
import type {Demand, Threshold} from '../../library/approvals/policy.js';
import type {ApprovalTerms} from '../../library/approvals/request.js';
import {safe} from '../text/safe.js';
import {moment} from '../text/time.js';
import {dotted} from '../text/words.js';

/** The groups, and the overall number unless one group says it all. */
function thresholdsOf({from, need, groups = []}: Demand): (Threshold & {name?: string})[] {
	const [only, other] = groups;
	if (only && !other && only.from.join() === from.join()) return [{...only, need: Math.max(need, only.need)}];
	return [...groups, {from, need}];
}

/** All of the terms, on one line. A group's members are spelled out, since its name is only the asker's word. */
export function termsInFull(terms: ApprovalTerms): string {
	const demands = thresholdsOf(terms).map(({name, from, need}) => {
		const names = from.join(', ');
		if (name) return `${need} of ${name} (${names})`;
		return need === 1 && from.length === 1 ? names : `${need} of ${names}`;
	});
	return safe(
		dotted(
			`needs ${demands.join(' and ')}`,
			terms.for && `for ${terms.for}`,
			terms.askers && `asked by ${terms.askers.join(', ')}`,
			terms.until && `until ${moment(Date.parse(terms.until), Date.now())}`,
		),
	);
}

/** `1h 42m left`. Nothing once the time has passed, since it is the asker's clock that counts. */
export function timeLeft({until = ''}: ApprovalTerms, now: number): string {
	const seconds = Math.floor((Date.parse(until) - now) / 1000);
	const minutes = Math.floor(seconds / 60);
	if (minutes >= 60) return `${Math.floor(minutes / 60)}h ${minutes % 60}m left`;
	if (minutes >= 1) return `${minutes}m left`;
	return seconds >= 0 ? `${seconds}s left` : '';
}
