import {Failure} from '../../library/protocol/failure.js';

export {durationOf} from '../../library/protocol/durations.js';

/** An unset shell variable must not match every agent, or pass a gate on an empty reply. */
export function notBlank<Text extends string | undefined>(text: Text, label: string): Text {
	if (text?.trim() === '') throw new Failure('invalid', `${label} is empty. If it comes from a variable, set that.`);
	return text;
}

export function needTerminal(): void {
	const isTerminal = process.stdin.isTTY && process.stdout.isTTY;
	if (isTerminal && process.env.TERM !== 'dumb') return;
	const problem = isTerminal
		? 'The console needs a terminal that can move its cursor, and TERM=dumb says that this one cannot.'
		: 'The console needs a terminal for both its input and its output.';
	const remedy = 'These commands need no screen: list, watch, prompt, ps, inbox and approve. See: agent-console --help';
	throw new Failure('invalid', `${problem}\n${remedy}`);
}

/** The bytes in a size such as `500MB`, `1.5G` or `2GiB`. Every unit is a power of 1024, as it is for nats-server. */
export function sizeOf(value: string | undefined, flag: string): number | undefined {
	if (value === undefined) return undefined;
	const [, count, prefix] = /^(\d+(?:\.\d+)?) ?(?:([KMGT])(?:i?B)?|B)?$/i.exec(value.trim()) ?? [];
	const bytes = Math.round(Number(count) * 1024 ** (prefix ? 'KMGT'.indexOf(prefix.toUpperCase()) + 1 : 0));
	if (bytes > 0 && Number.isSafeInteger(bytes)) return bytes;
	throw new Failure('invalid', `${flag} must be a size such as 500MB or 2GB.`);
}

export function countOf(value: string | undefined, flag: string): number | undefined {
	if (value === undefined) return undefined;
	if (/^[1-9]\d{0,8}$/.test(value)) return Number(value);
	throw new Failure('invalid', `${flag} must be a whole number from 1 up.`);
}
