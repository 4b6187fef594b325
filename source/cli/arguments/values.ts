import {maxTimerMs} from '../../library/protocol/durations.js';
import {Failure} from '../../library/protocol/failure.js';

export type Flags = Readonly<Record<string, unknown>>;

const maxTimerSeconds = Math.floor(maxTimerMs / 1000);

export const textOf = (value: unknown): string | undefined => (typeof value === 'string' ? value : undefined);

export const textsOf = (value: unknown): string[] => (Array.isArray(value) ? value.map(String) : []);

/** An unset shell variable must not match every agent, or pass a gate on an empty reply. */
export function notBlank<Text extends string | undefined>(text: Text, label: string): Text {
	if (text?.trim() === '') throw new Failure('invalid', `${label} is empty. If it comes from a variable, set that.`);
	return text;
}

export function secondsOf(value: unknown, flag: string, {most = maxTimerSeconds, isWhole = true} = {}) {
	if (typeof value !== 'string') return undefined;
	const seconds = (isWhole ? /^\d+$/ : /^\d*\.?\d+$/).test(value) ? Number(value) : 0;
	if (seconds > 0 && seconds <= most) return seconds;
	const range = isWhole ? 'a whole number of seconds from 1' : 'a number of seconds above 0, up';
	throw new Failure('invalid', `${flag} must be ${range} to ${most}.`);
}
