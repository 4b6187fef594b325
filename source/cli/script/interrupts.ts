import {constants} from 'node:os';

const signals = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

let received: NodeJS.Signals | undefined;

export const exitCodeFor = (signal: NodeJS.Signals): number => 128 + constants.signals[signal];

/** The signal that is ending the process, if one is. */
export const interruptedBy = (): NodeJS.Signals | undefined => received;

/** Lets a command tell the other side before a signal ends it. Returns the way to stop. */
export function onInterrupt(listener: () => void): () => void {
	const onSignal = (signal: NodeJS.Signals): void => {
		received ??= signal;
		listener();
	};

	for (const signal of signals) process.on(signal, onSignal);
	return () => {
		for (const signal of signals) process.off(signal, onSignal);
	};
}

/** A shell stops its script only if the command died of the signal, and not if it exited. */
export function dieIfInterrupted(): void {
	if (!received) return;
	process.removeAllListeners(received);
	process.kill(process.pid, received);
}
