/** Beyond this, Node fires a timer at once. */
export const maxTimerMs = 2 ** 31 - 1;

export const maxHeartbeatSeconds = 86_400;

const unitMs: Record<string, number> = {ns: 1e-6, us: 1e-3, µs: 1e-3, ms: 1, s: 1000, m: 6e4, h: 36e5, d: 864e5};
const part = /(\d+(?:\.\d+)?|\.\d+)([nuµm]?s|[mhd])/g;

/** The milliseconds in a duration as the NATS CLI takes it, such as `500ms` or `1m30s`. Anything else gives 0. */
export function parseDuration(text: string): number {
	const parts = text.replace(part, '').trim() === '' ? [...text.matchAll(part)] : [];
	return parts.reduce((sum, [, count, unit = '']) => sum + Number(count) * (unitMs[unit] ?? 0), 0);
}
