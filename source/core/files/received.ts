import type {Attachment} from '../../library/protocol/envelope.js';
import type {FileNote} from '../calls/events.js';
import {safeLine} from '../text/safe.js';

const maxBytes = 100 * 1024 * 1024;
const maxFiles = 5000;

export const noteOf = ({filename, content}: Attachment): FileNote => ({name: safeLine(filename), size: content.length});

/** The content of files that others sent, which stays in memory alone until the person saves it. */
export class ReceivedFiles {
	readonly #files = new Map<FileNote, Attachment>();
	#bytes = 0;

	/** Past the limit, the oldest files are forgotten. */
	keep(attachment: Attachment): FileNote {
		const note = noteOf(attachment);
		this.#files.set(note, attachment);
		this.#bytes += note.size;
		for (const oldest of this.#files.keys()) {
			if (this.#bytes <= maxBytes && this.#files.size <= maxFiles) break;
			this.#files.delete(oldest);
			this.#bytes -= oldest.size;
		}

		return note;
	}

	get(note: FileNote): Attachment | undefined {
		return this.#files.get(note);
	}
}
