import {editedPrefix} from '../../library/protocol/activity.js';
import {shortPath, sizeOf} from './edits.js';
import type {ReportedCall} from './reported-call.js';
import {targetsOf} from './tool-call.js';

const maxNamed = 20;

/** The files that a turn's tools have changed, with the lines that its edits added to each and removed from it. */
export class EditedFiles {
	readonly #files = new Map<string, {added: number; removed: number}>();

	/** Such as "files edited: a.py +3 -1, b.py +10". */
	get status(): string | undefined {
		const names = [...this.#files].map(([name, {added, removed}]) =>
			[name, added > 0 && `+${added}`, removed > 0 && `-${removed}`].filter(Boolean).join(' '),
		);
		const rest = names.length > maxNamed ? ` and ${names.length - maxNamed} more` : '';
		return names.length > 0 ? editedPrefix + names.slice(0, maxNamed).join(', ') + rest : undefined;
	}

	add({toolCall, shownEdits}: ReportedCall): void {
		for (const name of targetsOf(toolCall)) this.#count(name, {added: 0, removed: 0});
		for (const edit of shownEdits) this.#count(shortPath(edit.path, toolCall.folder), sizeOf(edit));
	}

	#count(name: string, more: {added: number; removed: number}): void {
		const {added = 0, removed = 0} = this.#files.get(name) ?? {};
		this.#files.set(name, {added: added + more.added, removed: removed + more.removed});
	}
}
