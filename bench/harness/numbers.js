/** Milliseconds on the system's monotonic clock. Unlike `performance.now()`, it reads the same in every process. */
export const now = () => Number(process.hrtime.bigint()) / 1e6;

/** By nearest rank, so that the result is a value that was measured. */
export const percentile = (values, rank) =>
	values.toSorted((a, b) => a - b)[Math.ceil((values.length * rank) / 100) - 1];

export const median = values => percentile(values, 50);

const mean = values => values.reduce((sum, value) => sum + value, 0) / values.length;

/** Of the least-squares line through `{x, y}` points. */
export function slope(points) {
	const middleX = mean(points.map(({x}) => x));
	const middleY = mean(points.map(({y}) => y));
	return mean(points.map(({x, y}) => (x - middleX) * (y - middleY))) / mean(points.map(({x}) => (x - middleX) ** 2));
}
