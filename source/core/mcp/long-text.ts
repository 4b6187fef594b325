import {appendFileSync} from 'node:fs';
import {messageOf} from '../../library/protocol/failure.js';
import {SafeStream} from '../text/safe.js';
import type {ToolReport} from './job.js';
import type {PrivateFolder} from './private-folder.js';

/** The most characters to keep in memory, since no tool result has room for more. */
export const maxShownLength = 40_000;
const maxSavedMiB = 256;

/** Someone's text, inert and without seeds. Its start stays in memory, and the whole goes to a file if it has to be cut. */
export class LongText {
	length = 0;
	readonly #stream = new SafeStream();
	#start = '';
	#unsaved = '';
	#savedBytes = 0;
	#file?: string;
	/** Why the file lacks the end of the text. */
	#problem?: string;

	constructor(
		private readonly folder: PrivateFolder,
		private readonly filename: string,
	) {}

	add(text: string): this {
		// A seed that has been cut short no longer looks like one, so masking comes first.
		return this.#keep(this.#stream.push(text));
	}

	end(): this {
		return this.#keep(this.#stream.end());
	}

	/** The text as the field `name` of a result. Past `room` characters it is cut, and `<name>_file` has all of it. */
	fields(name: string, room: number): ToolReport {
		if (this.length <= room) return {[name]: this.#start};
		this.#save();
		const start = this.#start.slice(0, room).replace(/[\ud800-\udbff]$/, '');
		const rest = this.#problem ? `Not all could be saved: ${this.#problem}` : `All are in ${name}_file.`;
		return {
			[name]: `${start}\n\n[Cut here: these are the first ${start.length} of ${this.length} characters. ${rest}]`,
			[`${name}_file`]: this.#file,
		};
	}

	#keep(text: string): this {
		this.length += text.length;
		// A slice would keep all of its source in memory.
		if (this.#start.length < maxShownLength)
			this.#start += structuredClone(text.slice(0, maxShownLength - this.#start.length));
		this.#unsaved += text;
		if (this.#unsaved.length > maxShownLength) this.#save();
		return this;
	}

	#save(): void {
		const text = this.#unsaved;
		this.#unsaved = '';
		this.#savedBytes += Buffer.byteLength(text);
		if (this.#savedBytes > maxSavedMiB * 1024 * 1024) this.#problem ??= `the limit is ${maxSavedMiB} MiB.`;
		if (this.#problem || text === '') return;
		try {
			if (this.#file) appendFileSync(this.#file, text);
			else this.#file = this.folder.save(this.filename, text);
		} catch (error) {
			this.#problem = messageOf(error);
		}
	}
}
