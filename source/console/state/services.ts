import type {History} from '../../core/history/history.js';
import type {Display} from '../transcript/part.js';
import type {Bus} from './bus.js';
import type {Notices} from './notices.js';
import type {ReceivedFiles} from './received-files.js';

/** What every conversation and request shares. */
export type Services = {
	readonly bus: Bus;
	/** Missing with `--no-history`. */
	readonly history?: History;
	readonly display: Display;
	readonly notices: Notices;
	readonly received: ReceivedFiles;
	/** Asks for a paint, which is batched with others. */
	changed(): void;
	/** Calls the person back to the terminal. */
	alert(text: string): void;
};
