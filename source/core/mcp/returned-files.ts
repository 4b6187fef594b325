import {mkdtempSync, rmSync} from 'node:fs';
import {tmpdir} from 'node:os';
import path from 'node:path';
import type {Attachment} from '../../library/protocol/envelope.js';
import {messageOf} from '../../library/protocol/failure.js';
import {noteOf} from '../files/received.js';
import {saveFile} from '../files/save.js';

const maxBytes = 64 * 1024 * 1024;
const maxFiles = 100;

type Entry = {filename: string; size_bytes: number; path: string | null; skipped?: string};

/** The files that came back in one call, in a private folder where the assistant can open them. */
export class ReturnedFiles {
	readonly entries: Entry[] = [];
	/** How many came after the list was full. */
	unlisted = 0;
	#folder?: string;
	#bytes = 0;

	add(file: Attachment): void {
		const {name, size} = noteOf(file);
		if (this.entries.length >= maxFiles) this.unlisted++;
		else this.entries.push({filename: name, size_bytes: size, ...this.#save(file)});
	}

	remove(): void {
		if (this.#folder) rmSync(this.#folder, {recursive: true, force: true});
	}

	#save({filename, content}: Attachment): Pick<Entry, 'path' | 'skipped'> {
		if (this.#bytes + content.length > maxBytes) return {path: null, skipped: 'over_limit'};
		this.#bytes += content.length;
		try {
			this.#folder ??= mkdtempSync(path.join(tmpdir(), 'agent-console-mcp-'));
			return {path: saveFile(this.#folder, filename, content)};
		} catch (error) {
			return {path: null, skipped: messageOf(error)};
		}
	}
}
