import {messageOf} from '../../library/protocol/failure.js';
import {safe} from '../text/safe.js';
import type {ToolReport} from './job.js';
import {LongText, maxShownLength} from './long-text.js';
import type {PrivateFolder} from './private-folder.js';

/** Clients cut or refuse a result at about 10,000 tokens. Bytes follow tokens more closely than characters do. */
const maxResultBytes = 38_000;
/** A shorter text takes less room than the note that would replace its end. */
const minTextLength = 300;
const maxResultFiles = 32;

type Room = {
	/** The most characters to show of each reply or question. */
	readonly text: number;
	/** The most items to show of each list. */
	readonly list?: number;
};

function toJson(report: ToolReport, room: Room, indent?: string): string {
	function fit(_name: string, value: unknown): unknown {
		if (typeof value === 'string') return safe(value);
		if (Array.isArray(value)) return value.slice(0, room.list);
		if (typeof value !== 'object' || value === null) return value;
		return Object.fromEntries(
			Object.entries(value).flatMap(([name, each]) =>
				each instanceof LongText ? Object.entries(each.fields(name, room.text)) : [[name, each]],
			),
		);
	}

	return JSON.stringify(report, fit, indent);
}

/** The longest that fits, of the texts that `render` gives for `least` to `most`. It starts from the top, where most do. */
function longestFitting(least: number, most: number, render: (room: number) => string): string | undefined {
	let best: string | undefined;
	for (let [low, high, room] = [least, most, most]; low <= high; room = Math.ceil((low + high) / 2)) {
		const text = render(room);
		if (Buffer.byteLength(text) > maxResultBytes) high = room - 1;
		else [best, low] = [text, room + 1];
	}

	return best;
}

function saveWhole(report: ToolReport, folder: PrivateFolder): ToolReport {
	try {
		const file = folder.save('result.json', toJson(report, {text: minTextLength}, '\t'));
		folder.keepNewest(maxResultFiles);
		return {cut: 'This result is too long, so it is cut short. All of it is in result_file.', result_file: file};
	} catch (error) {
		return {cut: `This result is too long, so it is cut short. It could not be saved: ${messageOf(error)}`};
	}
}

/**
 * A result as the model reads it: JSON, inert, without seeds, and within the limit. Replies and questions are cut
 * first, and lists only if that is not enough.
 */
export function resultText(report: ToolReport, folder: PrivateFolder): string {
	const withAllItems = longestFitting(minTextLength, maxShownLength, text => toJson(report, {text}));
	if (withAllItems) return withAllItems;
	const note = saveWhole(report, folder);
	return (
		longestFitting(0, 256, list => toJson({...note, ...report}, {text: minTextLength, list})) ??
		toJson(note, {text: minTextLength})
	);
}
