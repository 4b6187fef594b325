import {Box, Text} from 'ink';
import {memo, type ReactElement} from 'react';
import {fit} from './text/width.js';

// One memoised Text for each row is what lets React and the row cache skip all that has not changed.
const Row = memo(({text, width}: {text: string; width: number}) => <Text wrap="truncate-end">{fit(text, width)}</Text>);

type Props = {readonly rows: readonly string[]; readonly width: number; readonly height?: number};

/** A rectangle of text, cut or padded to its exact size, so that no frame can be taller than the window. */
export function Rows({rows, width, height = rows.length}: Props): ReactElement {
	return (
		<Box flexDirection="column" flexShrink={0} width={width} height={height}>
			{Array.from({length: height}, (_, line) => (
				<Row key={line} text={rows[line] ?? ''} width={width} />
			))}
		</Box>
	);
}
