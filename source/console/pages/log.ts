import {timeOfDay} from '../../core/text/time.js';
import {type Block, textBlocks} from '../../tui/text/block.js';
import type {LogEntry} from '../state/notices.js';
import {field} from './fields.js';

// Remembered so that a scroll position holds while old entries drop off the top.
const rendered = new WeakMap<LogEntry, Block>();

function entryBlock(entry: LogEntry): Block {
	const block = rendered.get(entry) ?? field(timeOfDay(entry.at, {withSeconds: true}), entry.text, 10);
	rendered.set(entry, block);
	return block;
}

export const logOf = (entries: readonly LogEntry[]): Block[] =>
	entries.length > 0 ? entries.map(entryBlock) : textBlocks('Nobody has joined or left yet.');
