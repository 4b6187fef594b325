const units = ['B', 'KB', 'MB', 'GB'];

/** The bytes in a `max_payload` value such as `1MB`. Units are powers of 1024. */
export function parseSize(text: string): number | undefined {
	const [, count, unit] = /^\s*(\d{1,15})\s*([KMG]?B)\s*$/i.exec(text) ?? [];
	return unit === undefined ? undefined : Number(count) * 1024 ** units.indexOf(unit.toUpperCase());
}

/** A `max_payload` value, in the largest unit that is exact. */
export function formatSize(bytes: number): string {
	const power = units.findLastIndex((_, index) => bytes % 1024 ** index === 0);
	return `${bytes / 1024 ** power}${units[power]}`;
}

/** A size for a person to read. */
export function describeSize(bytes: number): string {
	const power = units.findLastIndex((_, index) => index === 0 || bytes >= 1024 ** index);
	return `${Number((bytes / 1024 ** power).toFixed(1))} ${units[power]}`;
}
