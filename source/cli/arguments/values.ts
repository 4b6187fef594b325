import {maxTimerMs} from '../../library/protocol/durations.js';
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
