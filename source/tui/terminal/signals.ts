/** Leaves signals to one listener, or to their default action, and returns a function that undoes it. */
function setAside(signals: NodeJS.Signals[], standIn?: () => void): () => void {
	const saved = signals.map(signal => ({signal, listeners: process.rawListeners(signal) as (() => void)[]}));
	for (const {signal, listeners} of saved) {
		if (standIn) process.on(signal, standIn);
		for (const listener of listeners) process.off(signal, listener);
	}

	return () => {
		for (const {signal, listeners} of saved) {
			for (const listener of listeners) process.on(signal, listener);
			if (standIn) process.off(signal, standIn);
		}
	};
}

/** Ctrl+C reaches the whole job, but is meant for the program that has the terminal. */
export const ignoreInterrupts = (): (() => void) => setAside(['SIGINT', 'SIGQUIT'], () => {});

/**
 * Returns when the shell continues us, or at once where no shell could.
 * A launcher such as npx has to stop too before the shell shows a prompt, hence the choice of the whole job.
 */
export function stopUntilContinued(target: 'job' | 'process'): void {
	const restore = setAside(['SIGTSTP', 'SIGCONT']);
	process.kill(target === 'job' ? 0 : process.pid, 'SIGTSTP');
	restore();
}
