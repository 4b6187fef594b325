import {Notifier} from '../../core/approvals/notifier.js';
import {interruptedBy, onInterrupt} from './interrupts.js';
import {note, showStatus} from './output.js';

/** The longest that the command of `--notify` can hold up our exit. */
const patienceMs = {usual: 15_000, interrupted: 2000};

function report(problem: string): void {
	showStatus('');
	note(problem);
}

/** Runs `work` with a notifier for the command of `--notify`, if there is one, and then waits for what it was sent. */
export async function withNotifier<T>(
	command: string | undefined,
	work: (notifier?: Notifier) => Promise<T>,
	onProblem = report,
): Promise<T> {
	if (command === undefined) return work();
	const notifier = new Notifier(command, onProblem);
	try {
		return await work(notifier);
	} finally {
		const heedSignals = onInterrupt(() => void notifier.close(0));
		await notifier.close(interruptedBy() ? patienceMs.interrupted : patienceMs.usual);
		heedSignals();
	}
}
