import type {DeciderNames} from '../../core/inbox/deciders.js';
import type {InboxRequest} from '../../core/inbox/request.js';
import {timeLeft} from '../../core/inbox/terms.js';
import {safeLine} from '../../core/text/safe.js';
import {dotted} from '../../core/text/words.js';
import type {KeyList} from '../../library/approvals/key-list.js';
import {describeDemand} from '../../library/approvals/request.js';
import {style} from '../../tui/text/style.js';
import {trustPaint} from '../transcript/captions.js';

const byName = (names: readonly string[]): string | number => safeLine(names.join(', '), 200);

/** `alice, bob approved`, or nothing while nobody has decided. */
export const whoDecided = ({approvedBy, rejectedBy}: DeciderNames, say = byName): string =>
	dotted(
		approvedBy.length > 0 && style.green(`${say(approvedBy)} approved`),
		rejectedBy.length > 0 && style.red(`${say(rejectedBy)} rejected`),
	);

/** What follows the asker's name in the title, from the fullest to the shortest. */
export function titleFacts({from, deciders, desk, isWaiting}: InboxRequest, keys: KeyList): string[] {
	const trust = trustPaint[from.trust](from.trust);
	const {terms} = deciders;
	if (from.desk) {
		const taken = isWaiting && desk?.taker && style.cyan(`taken by ${desk.taker}`);
		return [dotted(trust, `at ${from.desk.address}`, taken), dotted(trust, taken), trust];
	}

	if (!terms) return [trust];
	const named = whoDecided(deciders.names(keys));
	const counted = whoDecided(deciders.names(keys), names => names.length);
	const demand = terms.from.length > 1 && safeLine(describeDemand(terms), 200);
	const left = isWaiting && style.dim(timeLeft(terms, Date.now()));
	return [
		dotted(trust, demand, named, left),
		dotted(trust, demand, named),
		dotted(trust, named, left),
		dotted(trust, named),
		dotted(trust, counted),
		trust,
	];
}
