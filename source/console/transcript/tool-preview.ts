// The few lines that a closed tool card shows under its heading.
import {count, dotted} from '../../core/text/words.js';
import {lineBlocks} from '../../tui/diff/blocks.js';
import {readDiff} from '../../tui/diff/read.js';
import {type Block, liveBlock} from '../../tui/text/block.js';
import {type Paint, style} from '../../tui/text/style.js';
import {truncate} from '../../tui/text/width.js';

const diffLines = 14;
const outputLines = 4;
const failureLines = 12;
/** What test runners, compilers and shells write where they say what went wrong. */
const failureWords = /(?:error|exception)\b|\b(?:fail(?:ed|ure)?|fatal|panic(?:ked)?|not ok|not found)\b|[✗✕✖×●]/i;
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

function rowsOf(lines: readonly string[], paint: (line: string) => Paint): Block {
	const cut = lines.map(line => line.slice(0, 1000).toWellFormed().replaceAll('\t', '    '));
	return liveBlock(width => cut.map(line => truncate(prefix + paint(line)(line), width)));
}

const leftOut = (lines: number, which: string): Block[] =>
	lines > 0 ? [aside(dotted(`… ${count(lines, `${which} line`)}`, '^T shows them'))] : [];

/** The last lines of an output, where a summary usually is. Each is cut to one row. */
export function outputPreview(output: string): Block[] {
	if (output.trim() === '') return [];
	const lines = output.trimEnd().split('\n');
	return [...leftOut(lines.length - outputLines, 'earlier'), rowsOf(lines.slice(-outputLines), () => style.dim)];
}

/** Of a failed call's output, the lines from the first that tells of a failure, and the last ones. */
export function failurePreview(output: string): Block[] {
	if (output.trim() === '') return [];
	const lines = output.trimEnd().split('\n');
	const paint = (line: string): Paint => (failureWords.test(line) ? style.red : text => text);
	const tailStart = Math.max(0, lines.length - failureLines);
	const first = lines.findIndex(line => failureWords.test(line));
	if (first < 0 || first >= tailStart) return [...leftOut(tailStart, 'earlier'), rowsOf(lines.slice(tailStart), paint)];
	const cause = lines.slice(first, first + failureLines - outputLines);
	return [
		...leftOut(first, 'earlier'),
		rowsOf(cause, paint),
		...leftOut(lines.length - outputLines - first - cause.length, 'more'),
		rowsOf(lines.slice(-outputLines), paint),
	];
}
