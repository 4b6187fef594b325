// A coding agent's settings file belongs to the user, so only our own entries in it are ever changed.
import {isUtf8} from 'node:buffer';
import {existsSync} from 'node:fs';
import type {JSONPath} from 'jsonc-parser';
import {readWhole} from '../../library/connection/files.js';
import {messageOf} from '../../library/protocol/failure.js';
import {isObject, type JsonObject, repeatsAField} from '../../library/protocol/json.js';
import {replaceFile, withLock} from '../files/disk.js';
import {withoutValue, withValue} from '../files/json-edits.js';
import {cannot, explaining} from '../files/problem.js';
import {shellWord} from '../programs/shell-word.js';
import {type HookEntry, looksOurs} from './entry.js';

type Group = {matcher?: string; hooks: JsonObject[]};

type Found = HookEntry & {readonly at: JSONPath};

const isGroup = (value: unknown): value is Group =>
	isObject(value) && Array.isArray(value.hooks) && value.hooks.every(isObject);

/** A gate's matcher may name more tools than its `--gate` did. A missing matcher, an empty one and `*` all mean every tool. */
const isFor = ({matcher, handler}: HookEntry, tools = '*'): boolean =>
	(matcher || '*') === tools || String(handler.command).includes(` --gate ${shellWord(tools)} `);

export class SettingsFile {
	/** Reads the file and saves what `change` makes of it, while nobody else does. Keeps its mode and symbolic link. */
	static change<T>(agentName: string, path: string, change: (file: SettingsFile) => T): T {
		return explaining('write', path, () =>
			withLock(path, () => {
				const file = new SettingsFile(agentName, path);
				const before = file.#text;
				const result = change(file);
				if (file.#text !== before) replaceFile(path, file.#text, {isUsersOwn: true});
				return result;
			}),
		);
	}

	#text: string;

	/** Throws if the file is there and cannot be understood. A missing or blank one has no settings. */
	constructor(
		private readonly agentName: string,
		readonly path: string,
	) {
		const bytes = existsSync(path) ? readWhole(path, 'settings file') : Buffer.alloc(0);
		if (!isUtf8(bytes)) throw this.#refuse('it is not saved as UTF-8');
		const text = new TextDecoder().decode(bytes);
		this.#text = text.trim() ? text : '{}\n';
		let settings: unknown;
		try {
			settings = JSON.parse(this.#text);
		} catch (error) {
			// The parser's own message can quote the file, which may hold a token.
			const position = /at position (\d+)/.exec(messageOf(error))?.[1];
			const where = position ? ` at line ${text.slice(0, Number(position)).split('\n').length}` : '';
			throw this.#refuse(`it is not valid JSON${where} (comments and trailing commas are not allowed)`);
		}

		if (!isObject(settings)) throw this.#refuse('it is not a JSON object');
		if (settings.hooks !== undefined && !isObject(settings.hooks)) throw this.#refuse('its "hooks" is not an object');
		// We would change the first, and the agent would read the last.
		if (repeatsAField(this.#text, settings)) throw this.#refuse('it gives a setting twice');
	}

	get hasHooks(): boolean {
		return Object.keys(this.#hooks).length > 0;
	}

	/** Adds an entry, or puts it in the place of ours for the same event and `tools`. Returns those that it replaced. */
	put({event, matcher, handler}: HookEntry, tools = matcher): JsonObject[] {
		const earlier = this.#ours(event).filter(entry => isFor(entry, tools));
		const [first, ...repeats] = earlier;
		// Codex files its trust by position, so no other hook may move.
		const isInPlace = first && (first.matcher || '*') === (matcher ?? '*');
		this.#drop(isInPlace ? repeats : earlier);
		this.#text = isInPlace
			? withValue(this.#text, first.at, handler)
			: withValue(this.#text, ['hooks', event, -1], {matcher, hooks: [handler]});
		return earlier.map(entry => entry.handler);
	}

	/** Removes our entries for an event, or only the one for these tools, and returns them. */
	remove(event: string, tools?: string): HookEntry[] {
		const found = this.#ours(event).filter(entry => tools === undefined || isFor(entry, tools));
		this.#drop(found);
		return found;
	}

	get #hooks(): JsonObject {
		return JSON.parse(this.#text).hooks ?? {};
	}

	#ours(event: string): Found[] {
		const {[event]: groups = []} = this.#hooks;
		if (!Array.isArray(groups) || !groups.every(isGroup))
			throw this.#refuse(`its "hooks.${event}" is not a list of {"matcher", "hooks"} objects`);
		return groups
			.flatMap(({matcher, hooks}, group) =>
				hooks.map((handler, index) => ({event, matcher, handler, at: ['hooks', event, group, 'hooks', index]})),
			)
			.filter(({handler}) => looksOurs(handler.command, this.agentName));
	}

	/** Removes these entries, and whatever in the file that leaves empty. */
	#drop(entries: readonly Found[]): void {
		for (const {event, at} of entries.toReversed()) {
			const hooks = this.#hooks;
			const groups = hooks[event] as Group[];
			const isAloneInGroup = groups[at[2] as number]?.hooks.length === 1;
			let depth = isAloneInGroup ? 3 : 5;
			if (isAloneInGroup && groups.length === 1) depth = Object.keys(hooks).length === 1 ? 1 : 2;
			this.#text = withoutValue(this.#text, at.slice(0, depth));
		}
	}

	#refuse(problem: string): Error {
		return cannot('change', this.path, `${problem}. Mend it, and try again. Nothing was written.`);
	}
}
