import {setTimeout} from 'node:timers/promises';
import {vi} from 'vitest';

const patience = 30_000;

/** Gives the condition's first truthy value. */
export const until = <T>(condition: () => T, timeout = patience) => vi.waitUntil(condition, {timeout, interval: 10});

/** Waits until nothing is thrown. Unlike `expect.poll`, it works in concurrent tests. */
export const eventually = <T>(check: () => T, timeout = patience) => vi.waitFor(check, {timeout, interval: 10});

/** Only where the time is the test's input, or for showing that something does not happen in it. */
export const letPass = (ms: number) => setTimeout(ms);
