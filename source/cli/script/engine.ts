import {setFlagsFromString} from 'node:v8';

/** About how long the largest fleet takes to be read in. */
const startingMs = 3000;

/** Sets V8 for a process that must start at once, and may then run for days. */
export function tuneEngine(): void {
	// Such code seldom runs for long enough to repay the compiler's most thorough work.
	setFlagsFromString('--no-turbo-inlining');
	setTimeout(() => {
		// The heap would fragment, and reach four times what is live before it is collected.
		setFlagsFromString('--optimize-for-size');
		setFlagsFromString('--heap-growing-percent=30');
	}, startingMs).unref();
}
