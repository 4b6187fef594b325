import {maxTimerMs, parseDuration} from '../../library/protocol/durations.js';
import {Failure} from '../../library/protocol/failure.js';

const maxTimerSeconds = Math.floor(maxTimerMs / 1000);

/** An unset shell variable must not match every agent, or pass a gate on an empty reply. */
export function notBlank<Text extends string | undefined>(text: Text, label: string): Text {
	if (text?.trim() === '') throw new Failure('invalid', `${label} is empty. If it comes from a variable, set that.`);
	return text;
}

export function secondsOf(value: string | undefined, flag: string, {most = maxTimerSeconds, isWhole = true} = {}) {
	if (value === undefined) return undefined;
	const seconds = (isWhole ? /^\d+$/ : /^\d*\.?\d+$/).test(value) ? Number(value) : 0;
	if (seconds > 0 && seconds <= most) return seconds;
	const range = isWhole ? 'a whole number of seconds from 1' : 'a number of seconds above 0, up';
	throw new Failure('invalid', `${flag} must be ${range} to ${most}.`);
}

export function needTerminal(): void {
	if (process.stdin.isTTY && process.stdout.isTTY) return;
	throw new Failure(
		'invalid',
		'The console needs a terminal for both its input and its output.\n' +
			'In a script or a pipe, use agent-console list, watch, prompt or whoami. See: agent-console --help',
	);
}

/** In milliseconds, from a text such as `90s`, `15m` or `1h30m`. */
export function durationOf(value: string | undefined, flag: string, {mostDays = 24} = {}): number | undefined {
	if (value === undefined) return undefined;
	const ms = /^(?:\d+(?:\.\d+)?[smhd])+$/.test(value) ? parseDuration(value) : 0;
	if (ms > 0 && ms <= mostDays * 86_400_000) return ms;
	throw new Failure('invalid', `${flag} must be a duration such as 90s, 15m, 2h or 2d, of at most ${mostDays} days.`);
}

export function countOf(value: string | undefined, flag: string): number | undefined {
	if (value === undefined || /^[1-9]\d{0,8}$/.test(value)) return value === undefined ? undefined : Number(value);
	throw new Failure('invalid', `${flag} must be a whole number from 1 up.`);
}
