import {mkdtempSync, realpathSync, rmSync} from 'node:fs';
import {tmpdir} from 'node:os';
import path from 'node:path';
import {saveFile} from '../files/save.js';

/** A temporary folder of files for the assistant to open. It is made when the first is saved. */
export class PrivateFolder {
	/** The real path of each file, oldest first. */
	readonly files: string[] = [];
	#path?: string;

	save(name: string, content: Uint8Array | string): string {
		this.#path ??= realpathSync.native(mkdtempSync(path.join(tmpdir(), 'agent-console-mcp-')));
		const file = saveFile(this.#path, name, content);
		this.files.push(file);
		return file;
	}

	keepNewest(count: number): void {
		for (const file of this.files.splice(0, this.files.length - count)) rmSync(file, {force: true});
	}

	remove(): void {
		if (this.#path) rmSync(this.#path, {recursive: true, force: true});
	}
}
