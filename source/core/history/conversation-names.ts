import fs from 'node:fs';
import {isConversationName} from '../../library/protocol/conversation.js';
import {explaining} from '../files/problem.js';
import {readStored, writeStored} from '../files/stored-file.js';
import {logFile} from './layout.js';

/**
 * The name of the conversation with each address, by which its agent remembers earlier prompts. Each is a file of its
 * own, read for every prompt, so that two consoles share a conversation and need no lock.
 */
export class ConversationNames {
	/** The conversation names that are held in memory only, by address. */
	readonly #unsaved = new Map<string, string>();

	/** Without a folder, names last as long as this object. */
	constructor(private readonly folder?: string) {}

	/** Missing if the next prompt starts a conversation. Throws for a file that it cannot read. */
	nameOf(address: string): string | undefined {
		const file = this.#fileOf(address);
		if (file === undefined || this.#unsaved.has(address)) return this.#unsaved.get(address);
		return readStored(
			file,
			({name}) => (isConversationName(name) ? name : undefined),
			'/new starts another conversation.',
		);
	}

	/** Throws if the disk refuses it. It then lasts until the console closes. */
	keep(address: string, name: string): void {
		const file = this.#fileOf(address);
		this.#unsaved.set(address, name);
		if (file === undefined) return;
		writeStored(file, {name});
		this.#unsaved.delete(address);
	}

	/** Drops the name of an address's conversation. Throws, and changes nothing, if the disk refuses. */
	forget(address: string): void {
		const file = this.#fileOf(address);
		if (file !== undefined && fs.existsSync(file)) explaining('remove', file, () => fs.rmSync(file));
		this.#unsaved.delete(address);
	}

	#fileOf(address: string): string | undefined {
		return this.folder && logFile(this.folder, address).replace(/\.jsonl$/, '.conversation');
	}
}
