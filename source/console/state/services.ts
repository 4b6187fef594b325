import type {RunSession} from '../../core/background/messages.js';
import type {Bus} from '../../core/bus/bus.js';
import type {ReceivedFiles} from '../../core/files/received.js';
import type {ConversationNames} from '../../core/history/conversation-names.js';
import type {History} from '../../core/history/history.js';
import type {TrustedKeys} from '../../core/trust/trusted-keys.js';
import type {Display} from '../transcript/part.js';
import type {Notices} from './notices.js';

/** What every conversation and request shares. */
export type Services = {
	readonly bus: Bus;
	/** Reads or writes stored conversations. Missing with `--no-history`. */
	readonly history?: History;
	readonly conversationNames: ConversationNames;
	/** Set under `run`. */
	readonly project?: {
		sessionOf(address: string): RunSession | undefined;
		isOwn(address: string): boolean;
		whenFound(address: string): Promise<void>;
		purgeAll(address: string): void;
	};
	readonly display: Display;
	readonly trusted: TrustedKeys;
	readonly notices: Notices;
	readonly received: ReceivedFiles;
	readonly polling: {expire(address: string): void};
	/** Asks for a paint, which is batched with others. `text` means that a reply has grown, and nothing else. */
	changed(what?: 'text'): void;
	/** Gets the person's attention, with the bell or a desktop notification. */
	alert(text: string): void;
	/** The same, for news that is no question, and so stays news when nothing waits. */
	announce(text: string): void;
};
