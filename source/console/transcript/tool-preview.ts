// The few lines that a closed tool card shows under its heading.
import {count, dotted} from '../../core/text/words.js';
import {lineBlocks} from '../../tui/diff/blocks.js';
import {readDiff} from '../../tui/diff/read.js';
import {type Block, liveBlock} from '../../tui/text/block.js';
import {style} from '../../tui/text/style.js';
import {truncate} from '../../tui/text/width.js';

const diffLines = 14;
const outputLines = 4;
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

/** The last lines of an output, where a failure or a summary usually is. Each is cut to one row. */
export function outputPreview(output: string): Block[] {
	if (output.trim() === '') return [];
	const lines = output.trimEnd().split('\n');
	const shown = lines.slice(-outputLines).map(line => line.slice(0, 1000).toWellFormed());
	const hidden = lines.length - shown.length;
	const tail = liveBlock(width =>
		shown.map(line => truncate(prefix + style.dim(line.replaceAll('\t', '    ')), width)),
	);
	return hidden > 0 ? [aside(dotted(`… ${count(hidden, 'earlier line')}`, '^T shows them')), tail] : [tail];
}
