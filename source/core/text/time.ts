const two = (value: number): string => String(value).padStart(2, '0');
const wholeSeconds = (ms: number): number => Math.max(0, Math.floor(ms / 1000));

/** `0:42`, or `1:02:03`. */
export function stopwatch(ms: number): string {
	const seconds = wholeSeconds(ms);
	const minutes = Math.floor(seconds / 60);
	return `${minutes < 60 ? minutes : `${Math.floor(minutes / 60)}:${two(minutes % 60)}`}:${two(seconds % 60)}`;
}

/** `4s`, `12m` or `3h`. */
export function roughly(ms: number): string {
	const seconds = wholeSeconds(ms);
	if (seconds < 100) return `${seconds}s`;
	return seconds < 6000 ? `${Math.floor(seconds / 60)}m` : `${Math.floor(seconds / 3600)}h`;
}

/** `85ms`, `3.2s` or `1:40`. */
export function duration(ms: number): string {
	if (ms < 1000) return `${Math.max(0, Math.round(ms))}ms`;
	return ms < 60_000 ? `${(ms / 1000).toFixed(1)}s` : stopwatch(ms);
}

// Written by hand because Intl takes tens of milliseconds to load, which the first paint would wait for.
export function timeOfDay(at: number, {withSeconds = false} = {}): string {
	const date = new Date(at);
	return `${two(date.getHours())}:${two(date.getMinutes())}${withSeconds ? `:${two(date.getSeconds())}` : ''}`;
}

export function calendarDay(at: number): string {
	const date = new Date(at);
	return `${date.getFullYear()}-${two(date.getMonth() + 1)}-${two(date.getDate())}`;
}

/** The time of day, after the date unless that is today's. */
export const moment = (at: number, now: number): string =>
	calendarDay(at) === calendarDay(now) ? timeOfDay(at) : `${calendarDay(at)} ${timeOfDay(at)}`;
