import {inSlices} from '../../core/slices.js';
import type {Block} from '../../tui/text/block.js';
import {ToolPart} from './tool-part.js';
import type {Transcript} from './transcript.js';
import type {Turn} from './turn.js';
import {addTurnBlocks} from './turn-blocks.js';

type Search = {
	readonly needle: string;
	readonly direction: -1 | 1;
	/** Where the search starts: see `Viewport.find`. */
	readonly start: 'match' | 'window' | Block;
	isWanted(): boolean;
};

function openCards({parts}: Turn, needle: string): void {
	for (const part of parts) if (part instanceof ToolPart) part.openFor(needle);
}

/** Goes to the next match, through all of history. It gives up, and moves nothing, once it is no longer wanted. */
export async function search(transcript: Transcript, {needle, direction, start, isWanted}: Search): Promise<boolean> {
	const {viewport, list, agent} = transcript;
	for (const turn of transcript.turns) openCards(turn, needle);
	if (viewport.find(needle, direction, start)) return true;
	for await (const page of inSlices(transcript.walk(direction, {skipsShown: true}))) {
		if (!isWanted()) break;
		const view = list.mayHold(page, needle) ? list.view(page) : undefined;
		if (!view) continue;
		openCards(view, needle);
		const hits = addTurnBlocks([], view, agent).filter(block => viewport.rowsWith(needle, block).length);
		const hit = hits.at(direction < 0 ? -1 : 0);
		if (!hit) continue;
		page.view = view;
		transcript.show(page);
		return viewport.find(needle, direction, hit);
	}

	return false;
}
