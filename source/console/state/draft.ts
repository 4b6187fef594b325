import type {Outgoing} from '../../core/calls/source.js';
import {checkFilesFit, type FileToSend, inspectFile} from '../../core/files/attachments.js';
import {Editor} from '../../tui/editor/editor.js';
import {screening} from './editor.js';
import type {Services} from './services.js';

/** What the person is writing in one thread. Nothing that they typed is lost: it is saved until it has been sent. */
export class Draft extends Editor {
	files: readonly FileToSend[] = [];
	/** Taken from here, and not yet known to have left. */
	sending?: Outgoing;
	/** It was begun with `//`, so it is text even if it reads like a command. */
	meansSlash = false;
	#saved = '';

	constructor(
		private readonly services: Services,
		/** Names it on disk. */
		readonly key: string,
		/** More unsent text, which is saved with it. */
		private readonly alsoUnsent: () => string[] = () => [],
	) {
		super(screening);
	}

	attach(paths: readonly string[], limit: number): void {
		const files = [...new Map([...this.files, ...paths.map(inspectFile)].map(file => [file.path, file])).values()];
		checkFilesFit(files, limit);
		this.files = files;
	}

	take(): Outgoing {
		const outgoing = {text: this.text, files: this.files};
		this.reset();
		this.files = [];
		this.meansSlash = false;
		return outgoing;
	}

	/** Puts what could not be sent back before whatever has been typed since. */
	restore({text, files = []}: Pick<Outgoing, 'text'> & Partial<Outgoing>): void {
		this.set([text, this.text].filter(Boolean).join('\n'));
		this.files = [...files, ...this.files];
		this.save();
		this.services.changed();
	}

	save(): void {
		const text = [this.sending?.text, ...this.alsoUnsent(), this.text].filter(Boolean).join('\n');
		if (text !== this.#saved) this.services.history?.saveDraft(this.key, text);
		this.#saved = text;
	}
}
