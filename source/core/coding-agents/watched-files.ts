// A yes is given to a diff of the files as they were. An agent that then writes one whole would erase a later change.
import {createHash} from 'node:crypto';
import {readFileSync, statSync} from 'node:fs';
import path from 'node:path';
import {ifReadable, targetOf} from '../files/disk.js';
import {shortPath} from './edits.js';

const maxHashedBytes = 16 * 1024 * 1024;

/** A step's files are no longer as its question showed them. The message is for people and for the agent. */
export class StaleStep extends Error {}

/** Where a path leads and what is there. Content counts where it can, since an editor may save a file unchanged. */
function stateOf(file: string): string {
	const content = ifReadable(() => {
		const stats = statSync(file);
		if (!stats.isFile()) return 'not a file';
		if (stats.size > maxHashedBytes) return `${stats.size} ${stats.ctimeMs}`;
		return createHash('sha256').update(readFileSync(file)).digest('hex');
	});
	return `${targetOf(file)} ${content}`;
}

/**
 * Notes these files as they are, which must be done before a question about them is written. Gives a function that
 * says, in a sentence for people and for the agent, why a yes no longer counts, or nothing if it does.
 */
export function watchFiles(names: readonly string[], folder: string): () => string | undefined {
	const states = new Map(names.map(name => path.resolve(folder, name)).map(file => [file, stateOf(file)]));
	return () => {
		const changed = [...states].filter(([file, state]) => stateOf(file) !== state);
		if (changed.length === 0) return undefined;
		const list = changed.map(([file]) => shortPath(file, folder)).join(', ');
		return `${list} changed while the question waited, so the step could undo someone's work. It must be made again from what is there now.`;
	};
}
