// What we store so that options outlive a process, and so that a sender can find their conversations again.

import {readdirSync, rmSync} from 'node:fs';
import path from 'node:path';
import * as v from 'valibot';
import type {Env} from '../../../library/connection/options.js';
import {messageOf} from '../../../library/protocol/failure.js';
import {ifPresent} from '../../files/disk.js';
import {stateFolder} from '../../files/own-folders.js';
import {readStored, writeStored} from '../../files/stored-file.js';
import {safeName} from '../../history/layout.js';
import type {Log} from '../../programs/log.js';

const values = v.record(v.string(), v.string());

/** A conversation has a title once it has had a prompt. */
const conversationNote = v.object({
	name: v.string(),
	options: values,
	title: v.optional(v.string()),
	updated: v.optional(v.number()),
});

/** The mode, model and effort that a project's owner chose last, and the looser modes that they have agreed to. */
const preferences = v.object({options: values, confirmed: v.array(v.string())});

export type ConversationNote = v.InferOutput<typeof conversationNote>;
export type Preferences = v.InferOutput<typeof preferences>;

/** Whose conversation it is, and its ID. */
export type Filing = {readonly sender: string; readonly id: string};

/** A file that cannot be read or written is logged, and costs only what it would have held. */
export class Notes {
	readonly #folder: string;
	readonly #preferencesFile: string;

	/** `project` is whatever tells one agent in one project from all others. */
	constructor(
		storeFolder: string,
		project: readonly unknown[],
		env: Env,
		private readonly log: Log,
	) {
		this.#folder = path.join(storeFolder, 'options');
		this.#preferencesFile = path.join(stateFolder(env), 'coding-agents', `${safeName('preferences', project)}.json`);
	}

	preferences(): Preferences {
		return this.#read(this.#preferencesFile, preferences) ?? {options: {}, confirmed: []};
	}

	keepPreferences(fields: Preferences): void {
		this.#write(this.#preferencesFile, fields);
	}

	noteOf(filing: Filing): ConversationNote | undefined {
		return this.#read(this.#fileOf(filing), conversationNote);
	}

	keepNote(filing: Filing, note: ConversationNote): void {
		this.#write(this.#fileOf(filing), note);
	}

	forget(filing: Filing | undefined): void {
		if (filing) rmSync(this.#fileOf(filing), {force: true});
	}

	/** All of one sender's notes, each with its conversation's ID. */
	notesOf(sender: string): (ConversationNote & {id: string})[] {
		const files = ifPresent(() => readdirSync(path.join(this.#folder, sender))) ?? [];
		return files.flatMap(file => {
			const {name: id, ext} = path.parse(file);
			const note = ext === '.json' && this.noteOf({sender, id});
			return note ? {...note, id} : [];
		});
	}

	#fileOf({sender, id}: Filing): string {
		return path.join(this.#folder, sender, `${id}.json`);
	}

	#read<Schema extends v.GenericSchema>(file: string, schema: Schema): v.InferOutput<Schema> | undefined {
		try {
			return readStored(file, fields => (v.is(schema, fields) ? v.parse(schema, fields) : undefined));
		} catch (error) {
			this.log(messageOf(error));
			return undefined;
		}
	}

	#write(file: string, fields: object): void {
		try {
			writeStored(file, fields);
		} catch (error) {
			this.log(`An option will not outlive its process. ${messageOf(error)}`);
		}
	}
}
