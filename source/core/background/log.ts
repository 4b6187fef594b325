import fs from 'node:fs';
import path from 'node:path';
import {appendLines, ifReadable, replaceFile} from '../files/disk.js';
import {safeLine} from '../text/safe.js';
import type {LogLine} from './messages.js';

const maxBytes = 512 * 1024;
const keptLines = 200;

export const logFileIn = (folder: string): string => path.join(folder, 'run.log');

/** What the background process has to say, in a file of bounded size that outlasts it. */
export class ProcessLog {
	readonly #file: string;

	constructor(
		folder: string,
		private readonly onLine: (line: LogLine) => void,
	) {
		this.#file = logFileIn(folder);
	}

	get latest(): LogLine[] {
		return this.#lastLines().flatMap(line => {
			const [, time = '', text = ''] = /^(\S+) (.*)/.exec(line) ?? [];
			return Date.parse(time) ? {at: Date.parse(time), text: safeLine(text, 1000)} : [];
		});
	}

	readonly add = (message: string): void => {
		const line = {at: Date.now(), text: safeLine(message, 1000)};
		this.onLine(line);
		try {
			appendLines(this.#file, [`${new Date(line.at).toISOString()} ${line.text}\n`]);
			if (fs.statSync(this.#file).size > maxBytes) replaceFile(this.#file, this.#lastLines().join('\n'));
		} catch {
			// A full disk must not stop the agents.
		}
	};

	#lastLines(): string[] {
		return (ifReadable(() => fs.readFileSync(this.#file, 'utf8')) ?? '').split('\n').slice(-keptLines);
	}
}
