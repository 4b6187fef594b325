import type {Attachment} from '../../library/protocol/envelope.js';
import {messageOf} from '../../library/protocol/failure.js';
import {noteOf} from '../files/received.js';
import type {PrivateFolder} from './private-folder.js';

const maxBytes = 64 * 1024 * 1024;
const maxFiles = 100;

type Entry = {filename: string; size_bytes: number; path: string | null; skipped?: string};

/** The files that came back in one call. */
export class ReturnedFiles {
	readonly entries: Entry[] = [];
	/** How many came after the list was full. */
	unlisted = 0;
	#bytes = 0;

	constructor(private readonly folder: PrivateFolder) {}

	add(file: Attachment): void {
		const {name, size} = noteOf(file);
		if (this.entries.length >= maxFiles) this.unlisted++;
		else this.entries.push({filename: name, size_bytes: size, ...this.#save(file)});
	}

	#save({filename, content}: Attachment): Pick<Entry, 'path' | 'skipped'> {
		if (this.#bytes + content.length > maxBytes) return {path: null, skipped: 'over_limit'};
		this.#bytes += content.length;
		try {
			return {path: this.folder.save(filename, content)};
		} catch (error) {
			return {path: null, skipped: messageOf(error)};
		}
	}
}
