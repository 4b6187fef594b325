import {checkFilesFit, type FileToSend, inspectFile} from '../../core/files/attachments.js';
import type {FileNote} from '../../core/history/records.js';
import type {Block} from '../../tui/text/block.js';
import {Viewport} from '../../tui/viewport.js';
import {NotePart} from '../transcript/note-part.js';
import type {Transcript} from '../transcript/transcript.js';
import type {Turn} from '../transcript/turn.js';
import {newEditor} from './editor.js';
import type {Services} from './services.js';

/** What the person has written and not sent yet. */
export type Outgoing = {readonly text: string; readonly files: readonly FileToSend[]};

/** Whatever the chat pane can show: a transcript, a draft, and a meaning for Enter. */
export abstract class Thread {
	readonly draft = newEditor();
	/** Attached to the draft. They are read only when it is sent. */
	files: readonly FileToSend[] = [];
	readonly viewport = new Viewport({blocks: () => this.blocks(), loadOlder: () => this.transcript.loadOlder()});
	/** Taken from the draft, and not yet known to have left. */
	sending?: Outgoing;
	isUnread = false;
	abstract readonly title: string;
	#savedDraft = '';

	constructor(
		protected readonly services: Services,
		/** Names its draft on disk. */
		readonly key: string,
		readonly transcript: Transcript,
	) {}

	/** Whether Ctrl+C has something to stop. */
	get isListening(): boolean {
		return false;
	}

	/** The turn that copying and the wire view are about: the lowest one on screen. */
	get turnInView(): Turn | undefined {
		const scrolledTo = this.viewport.isFollowing ? undefined : this.transcript.ownerOf(this.viewport.owners.at(-1));
		return scrolledTo?.turn ?? this.transcript.turns.at(-1);
	}

	/** The files that came in, and are still in memory. Newest first. */
	get receivedFiles(): FileNote[] {
		const listed = this.transcript.turns.flatMap(({opening, parts}) => [
			...opening.files,
			...parts.flatMap(part => (part instanceof NotePart && part.file) || []),
		]);
		return listed.filter(note => this.services.received.get(note)).reverse();
	}

	/** Sends the draft, or throws a `Failure` and leaves it as it is. */
	abstract submit(): void;

	/** The bytes that one message may take. Throws if no file can be sent from here. */
	protected abstract fileLimit(): number;

	stopListening(): void {}

	blocks(): readonly Block[] {
		return this.transcript.blocks();
	}

	/** Forgets its turns, here and on disk. */
	clear(): void {
		this.transcript.clear();
		this.viewport.follow();
		this.services.history?.clear(this.key);
	}

	attach(paths: readonly string[]): void {
		const limit = this.fileLimit();
		const files = [...new Map([...this.files, ...paths.map(inspectFile)].map(file => [file.path, file])).values()];
		checkFilesFit(files, limit);
		this.files = files;
	}

	/** Puts what could not be sent back before whatever has been typed since. */
	restore({text, files}: Outgoing): void {
		this.draft.set([text, this.draft.text].filter(Boolean).join('\n'));
		this.files = [...files, ...this.files];
		this.saveDraft();
		this.services.changed();
	}

	saveDraft(): void {
		const text = [this.sending?.text, ...this.unsentTexts()].filter(Boolean).join('\n');
		if (text !== this.#savedDraft) this.services.history?.saveDraft(this.key, text);
		this.#savedDraft = text;
	}

	protected unsentTexts(): string[] {
		return [this.draft.text];
	}

	protected takeDraft(): Outgoing {
		const outgoing = {text: this.draft.text, files: this.files};
		this.draft.reset();
		this.files = [];
		this.viewport.follow();
		return outgoing;
	}
}
