import {isUtf8} from 'node:buffer';
import {safe} from '../../core/text/safe.js';
import type {Attachment} from '../../library/protocol/envelope.js';
import {toText} from '../../library/protocol/json.js';
import {type Block, textBlocks} from '../../tui/text/block.js';
import {style} from '../../tui/text/style.js';

/** A person signs what they could see, so a file that comes with a decision is shown in place, whole and verbatim. */
export function attachedText({content}: Attachment): Block[] {
	const prefix = `${style.cyan('│')} `;
	if (isUtf8(content) && !content.includes(0)) return textBlocks(safe(toText(content)).replace(/\n$/, ''), {prefix});
	return textBlocks('This file is not UTF-8 text. /save it to look inside.', {prefix, paint: style.yellow});
}
