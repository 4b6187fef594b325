import {constants} from 'node:os';

const signals = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

let received: NodeJS.Signals | undefined;

export const exitCodeFor = (signal: NodeJS.Signals): number => 128 + constants.signals[signal];

/** The signal that is ending the process, if one is. */
export const interruptedBy = (): NodeJS.Signals | undefined => received;

/** Hears the signals that ask a process to end, in place of dying of them. Returns the way to stop. */
export function onEndSignal(listener: (signal: NodeJS.Signals) => void): () => void {
	for (const signal of signals) process.on(signal, listener);
	return () => {
		for (const signal of signals) process.off(signal, listener);
	};
}

/** Lets a command tell the other side first. The process still dies of the signal, once the command has returned. */
export const onInterrupt = (listener: () => void): (() => void) =>
	onEndSignal(signal => {
		received ??= signal;
		listener();
	});

/** A shell stops its script only if the command died of the signal, and not if it exited. */
export function dieIfInterrupted(): void {
	if (!received) return;
	process.removeAllListeners(received);
	process.kill(process.pid, received);
}

/** Rejects with the next exception that nothing catches, which then no longer ends the process. */
export const nextCrash = (): Promise<never> =>
	new Promise((_resolve, reject) => process.on('uncaughtException', reject));
