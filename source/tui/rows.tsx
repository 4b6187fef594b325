import {Box, Transform} from 'ink';
import type {ReactElement} from 'react';
import {remember, rowWidth} from './terminal/row-cache.js';
import {fit} from './text/width.js';

/** Text is made safe long before it gets here. Should any slip through, it still cannot command the terminal. */
const withoutControls = remember(text => text.replace(/(?!\x1b(?:\[[\d;]*m|\]8;|\\))\p{Cc}/gu, ''));

function exactly(width: number, text = ''): string {
	const row = withoutControls(text);
	return rowWidth(row) === width ? row : fit(row, width);
}

type Props = {readonly rows: readonly string[]; readonly width: number; readonly height?: number};

/**
 * A rectangle of text, cut or padded to its exact size, so that no frame can be taller than the window.
 * Ink lays out blank lines, and the rows replace them only at output, so that new text costs no new layout.
 */
export function Rows({rows, width, height = rows.length}: Props): ReactElement {
	return (
		<Box flexShrink={0} width={width} height={height}>
			<Transform transform={(_, line) => exactly(width, rows[line])}>
				{Array.from({length: height}, () => ' ').join('\n')}
			</Transform>
		</Box>
	);
}
