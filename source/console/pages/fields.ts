import {type Block, liveBlock, paragraph} from '../../tui/text/block.js';
import {style} from '../../tui/text/style.js';
import {fit, widthOf} from '../../tui/text/width.js';
import {indent, wrap} from '../../tui/text/wrap.js';

export const heading = (text: string): Block => paragraph(`\n${style.bold(text)}`);

/** A name, and beside it a value that wraps within its column. Both must be safe already. */
export function field(name: string, value: string, column = 18): Block {
	return liveBlock(width => {
		if (widthOf(name) < column) {
			return indent(' '.repeat(column), width, room => wrap(value, room), style.cyan(fit(name, column)));
		}

		return [...wrap(style.cyan(name), width), ...indent(' '.repeat(column), width, room => wrap(value, room))];
	});
}
