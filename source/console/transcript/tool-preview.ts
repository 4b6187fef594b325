// The few lines that a closed tool card shows under its heading.
import {count, dotted} from '../../core/text/words.js';
import {lineBlocks} from '../../tui/diff/blocks.js';
import {readDiff} from '../../tui/diff/read.js';
import {type Block, liveBlock} from '../../tui/text/block.js';
import {style} from '../../tui/text/style.js';
import {truncate} from '../../tui/text/width.js';

const diffLines = 14;
const outputLines = 4;
const failureLines = 12;
/** What test runners, compilers and shells write where they name an error, which its next lines often explain. */
const errorWords = /(?:error|exception)\b|\b(?:fatal|panic(?:ked)?)\b/i;
const failureWords = /\b(?:fail(?:ed|ure)?|not ok|not found)\b|[✗✕✖×●]/i;
/** A test that passed may have any of those words in its name. */
const passed = /^\s*(?:[✓✔]|ok |PASS)|\b(?:PASSED|ok)\b[^a-z]*$/;
/** The most characters of a diff to preview, since one minified line could fill the screen. */
const maxDiffLength = 2000;

const prefix = `  ${style.dim('│')} `;

const aside = (text: string): Block => liveBlock(width => [truncate(`  ${style.dim(text)}`, width)]);

/** The first lines of a diff. The card's heading names the file, so the diff's own header is left out. */
export function diffPreview(text: string): Block[] {
	const lines = text.replace(/\n$/, '').split('\n');
	const diff = readDiff(lines);
	if (!diff) return [];
	const start = diff.files.length === 1 ? (diff.hunks[0] ?? 0) : 0;
	let length = 0;
	const shown = lines.slice(start, start + diffLines).filter(line => {
		length += line.length;
		return length <= maxDiffLength;
	});
	const blocks = lineBlocks(shown, 0, {prefix, kinds: diff.kinds.slice(start, start + shown.length)});
	const hidden = lines.length - start - shown.length;
	const total = (kind: string): number => diff.kinds.filter(each => each === kind).length;
	const rest = dotted(
		`… ${count(hidden, 'more line')}`,
		`+${total('added')} -${total('removed')} in all`,
		'^T shows them',
	);
	return hidden > 0 ? [...blocks, aside(rest)] : blocks;
}

const rowOf = (line: string): string => line.slice(0, 1000).toWellFormed().replaceAll('\t', '    ');

const rowsBlock = (rows: readonly string[]): Block => liveBlock(width => rows.map(row => truncate(row, width)));

const leftOut = (lines: number, which: string): Block[] =>
	lines > 0 ? [aside(dotted(`… ${count(lines, `${which} line`)}`, '^T shows them'))] : [];

/** The last lines of an output, where a summary usually is. Each is cut to one row. */
export function outputPreview(output: string): Block[] {
	if (output.trim() === '') return [];
	const lines = output.trimEnd().split('\n');
	const rows = lines.slice(-outputLines).map(line => prefix + style.dim(rowOf(line)));
	return [...leftOut(lines.length - outputLines, 'earlier'), rowsBlock(rows)];
}

const has = (words: RegExp, line = ''): boolean => words.test(line) && !passed.test(line);

export const tellsOfFailure = (line?: string): boolean => has(errorWords, line) || has(failureWords, line);

/** Of a failed call's output, the first lines that tell of a failure, and then its end. A dotted bar follows a gap. */
export function failurePreview(output: string): Block[] {
	if (output.trim() === '') return [];
	const lines = output.trimEnd().split('\n');
	const explains = (index: number): boolean =>
		!/^\s*(?:$|at )/.test(lines[index] ?? '') && [1, 2, 3].some(back => has(errorWords, lines[index - back]));
	const shown = new Set<number>();
	for (let index = 0; index < lines.length && shown.size < failureLines - 2; index++) {
		if (tellsOfFailure(lines[index]) || explains(index)) shown.add(index);
	}

	for (let index = lines.length - 1; index >= 0 && shown.size < failureLines; index--) shown.add(index);
	const rows = [...shown]
		.sort((a, b) => a - b)
		.map(index => {
			const row = rowOf(lines[index] ?? '');
			const bar = index === 0 || shown.has(index - 1) ? prefix : `  ${style.dim('⋮')} `;
			return bar + (tellsOfFailure(row) ? style.red(row) : row);
		});
	return [rowsBlock(rows), ...leftOut(lines.length - shown.size, 'more')];
}
