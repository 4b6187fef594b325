import type {Viewport} from '../../tui/viewport.js';
import type {Transcript} from '../transcript/transcript.js';
import type {Draft} from './draft.js';

/** Whatever the chat pane can show. Each kind has only the members for what it can do. */
export type Thread = {
	readonly title: string;
	readonly draft: Draft;
	readonly viewport: Viewport;
	readonly transcript?: Transcript;
	isUnread?: boolean;
	/** Sends the draft, or throws a `Failure` and leaves it as it is. */
	send?(): void;
	/** Why it has no `send`. */
	readonly whyNoSending?: string;
	/** The bytes that a message with files may take now. */
	fileLimit?(): number;
	/** Whether Ctrl+C has something to stop. */
	readonly isListening?: boolean;
	/** Cancels where the agent supports that, and else stops listening. */
	interrupt?(): void;
};
