import {availableParallelism, cpus, loadavg} from 'node:os';

const widths = [10, 45, 19, 35, 11, 10];
const loadAtStart = loadavg()[0];

export const ms = value => `${value.toFixed(value < 100 ? 1 : 0)} ms`;
export const percent = value => `${value.toFixed(1)}%`;
export const megabytes = value => `${value.toFixed(0)} MB`;
export const times = value => `${value.toFixed(value < 10 ? 2 : 1)}×`;
export const count = value => Math.round(value).toLocaleString('en');

/** The target and the verdict of a row. */
export const atMost = (value, limit, unit) => ({target: `≤ ${limit}${unit}`, isMet: value <= limit});
export const atLeast = (value, limit, unit) => ({target: `≥ ${limit}${unit}`, isMet: value >= limit});

/** As a row of Markdown, so that the table in docs/reference/performance.md is this output. */
const printCells = cells => console.log(`| ${cells.map((cell, index) => cell.padEnd(widths[index])).join(' | ')} |`);

export function printHeading() {
	const machine = `${availableParallelism()} cores of ${cpus()[0]?.model ?? 'an unknown processor'}`;
	console.log(`Node ${process.versions.node} on ${process.platform}, ${machine}, load ${loadAtStart.toFixed(2)}\n`);
	printCells(['Name', 'Measure', 'Figure', 'Baseline', 'Target', 'Result']);
	printCells(widths.map(width => '-'.repeat(width)));
}

/** A row without a target is there to explain the others. */
export function printRow(name, {measure, figure, baseline = '', target = '', isMet}) {
	printCells([name, measure, figure, baseline, target, target && (isMet ? 'met' : '**missed**')]);
}

export function printSummary(rows) {
	const judged = rows.filter(({target}) => target);
	const met = judged.filter(({isMet}) => isMet);
	console.log(`\n${met.length} of ${judged.length} targets met, in ${process.uptime().toFixed(0)} s.`);
}
