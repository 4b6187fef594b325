import type {History} from '../history/history.js';
import type {Look} from '../transcript/part.js';
import type {Bus} from './bus.js';
import type {Notices} from './notices.js';
import type {ReceivedFiles} from './received-files.js';

/** What every conversation and request shares. */
export type World = {
	readonly bus: Bus;
	/** Missing with `--no-history`. */
	readonly history?: History;
	readonly look: Look;
	readonly notices: Notices;
	readonly received: ReceivedFiles;
	/** Asks for a paint, which is batched with others. */
	changed(): void;
	/** Calls the person back to the terminal. */
	alert(text: string): void;
};
