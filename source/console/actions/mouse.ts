import type {App} from '../state/app.js';
import type {FleetRow} from '../state/fleet-row.js';
import type {Thread} from '../state/thread.js';
import {ToolPart} from '../transcript/tool-part.js';
import {move} from './moving.js';

const wheelRows = 3;

/** What was drawn under the pointer. `row` counts from the top of the transcript's window. */
export type Spot =
	| {readonly area: 'fleet'; readonly item?: FleetRow}
	| {readonly area: 'inbox'; readonly item?: Thread}
	| {readonly area: 'beside'; readonly item: Thread}
	| {readonly area: 'chat'; readonly row: number};

/** While the person is writing, the wheel only scrolls: it never changes where Enter sends. */
export function turnWheel(app: App, direction: -1 | 1, spot: Spot | undefined): void {
	if (spot?.area === app.focus.scope) move(app, direction);
	else (spot?.area === 'beside' ? spot.item : app.focus).viewport?.scroll(direction * wheelRows);
}

export function click({focus, fleet}: App, spot: Spot | undefined): void {
	if (!spot || focus.overlay) return;
	if (spot.area !== 'chat') {
		const thread = spot.area === 'fleet' ? spot.item && fleet.conversationOf(spot.item) : spot.item;
		if (thread) focus.open(thread);
		return;
	}

	const {thread} = focus;
	if (!thread) return;
	const part = thread.transcript?.ownerOf(thread.viewport.shown[spot.row]?.block)?.part;
	// A click never opens a question, since one can scroll under the pointer at any moment.
	if (part instanceof ToolPart) part.toggle();
	focus.pane = 'composer';
}
