import {FileIndex} from '../../core/files/file-index.js';
import type {Editor} from '../../tui/editor/editor.js';
import type {Focus} from './focus.js';
import type {Services} from './services.js';

const maxMatches = 50;

/** The list of files that opens under a word which starts with `@`. */
export class Mention {
	index = 0;
	#draft?: Editor;
	#files?: {readonly folder: string; index?: FileIndex};
	#found?: {readonly query: string; readonly paths: readonly string[]};

	constructor(private readonly app: Services & {readonly focus: Focus}) {}

	get isOpen(): boolean {
		const {scope, draft} = this.app.focus;
		return scope === 'composer' && draft !== undefined && draft === this.#draft && draft.lastWord.startsWith('@');
	}

	/** Missing until the folder has been read. */
	get paths(): readonly string[] | undefined {
		const query = this.#draft?.lastWord.slice(1) ?? '';
		const index = this.#files?.index;
		if (index && query !== this.#found?.query) {
			this.#found = {query, paths: index.find(query, maxMatches)};
			this.index = 0;
		}

		return this.#found?.paths;
	}

	/** Reads the folder anew, since agents make files. Meanwhile, the last reading of it serves. */
	async open(draft: Editor, folder: string): Promise<void> {
		const files = this.#files?.folder === folder ? this.#files : {folder};
		this.#draft = draft;
		this.#files = files;
		this.#found = undefined;
		const {filesUnder} = await import('../../core/git/listing.js');
		files.index = await FileIndex.of(await filesUnder(folder));
		// A list in which the person has moved must not change under their hand.
		if (this.index === 0) this.#found = undefined;
	}

	close(): void {
		this.#draft = undefined;
	}

	/** Puts the marked path in place of the word. */
	take(): void {
		const path = this.paths?.[this.index];
		if (path !== undefined) this.#draft?.replaceLastWord(/\s/.test(path) ? `@"${path}" ` : `@${path} `);
		this.close();
	}
}
