import {count} from '../text/words.js';

/** Takes one line for the operator. No line holds text of a request. */
export type Log = (line: string) => void;

const linesPerPeriod = 20;
const periodMs = 10_000;

/** A log for refusals, which anyone on the bus can cause. Past a few lines in each period, it only counts them. */
export function rationed(log: Log): Log {
	let refusals = 0;
	const endPeriod = (): void => {
		const unlisted = refusals - linesPerPeriod;
		if (unlisted > 0) log(`Refused ${count(unlisted, 'more request')} in the last ${periodMs / 1000} s.`);
		refusals = 0;
	};

	return line => {
		if (refusals === 0) setTimeout(endPeriod, periodMs).unref();
		if (++refusals <= linesPerPeriod) log(line);
	};
}
