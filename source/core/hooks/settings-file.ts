// A coding agent's settings file belongs to the user, so only our own entries in it are ever changed.
import {randomUUID} from 'node:crypto';
import {existsSync} from 'node:fs';
import {readText} from '../../library/connection/files.js';
import {messageOf} from '../../library/protocol/failure.js';
import {isObject, type JsonObject, replaceNumbers} from '../../library/protocol/json.js';
import {replaceFile} from '../files/disk.js';
import {cannot, explaining} from '../files/problem.js';
import type {HookAgent} from './agents.js';
import type {HookEntry} from './entry.js';

type Group = {matcher?: string; hooks: JsonObject[]};

const isGroup = (value: unknown): value is Group =>
	isObject(value) && Array.isArray(value.hooks) && value.hooks.every(isObject);

/** To Claude Code and Codex, a missing matcher, an empty one and `*` all mean every tool. */
const sameMatcher = (a?: string, b?: string): boolean => (a || '*') === (b || '*');

/** Parsing would round a long number. So between reading and writing, each number is a string with this start. */
const numberMark = `number-${randomUUID()}:`;
const markedNumber = new RegExp(`"${numberMark}([^"]+)"`, 'g');

const markingNumbers = (json: string): string => replaceNumbers(json, digits => `"${numberMark}${digits}"`);

export class SettingsFile {
	readonly settings: JsonObject;
	readonly #text: string;

	/** Throws if the file is there and cannot be understood. A missing or blank one has no settings. */
	constructor(
		readonly agent: HookAgent,
		readonly path: string,
	) {
		this.#text = existsSync(path) ? readText(path, 'settings file') : '';
		const json = this.#text.trim() ? this.#text : '{}';
		try {
			JSON.parse(json);
		} catch (error) {
			// The parser's own message can quote the file, which may hold a token.
			const position = /at position (\d+)/.exec(messageOf(error))?.[1];
			const where = position ? ` at line ${this.#text.slice(0, Number(position)).split('\n').length}` : '';
			throw this.#refuse(`it is not valid JSON${where} (comments and trailing commas are not allowed)`);
		}

		const settings: unknown = JSON.parse(markingNumbers(json));
		if (!isObject(settings)) throw this.#refuse('it is not a JSON object');
		if (!isObject(settings.hooks ?? {})) throw this.#refuse('its "hooks" is not an object');
		this.settings = settings;
	}

	/** Adds an entry, or puts it in the place of ours with the same event and matcher. Returns those that it replaced. */
	put({event, matcher, handler}: HookEntry): JsonObject[] {
		const groups = this.#groupsOf(event);
		const earlier = groups
			.filter(group => sameMatcher(group.matcher, matcher))
			.flatMap(group => group.hooks.filter(each => this.#isOurs(each)));
		const [first, ...repeats] = earlier;
		// Codex files its trust by position, so no other hook may move.
		const home = first && groups.find(group => group.hooks.includes(first));
		if (home) home.hooks[home.hooks.indexOf(first)] = handler;
		else this.settings.hooks = {...this.#hooks, [event]: [...groups, {matcher, hooks: [handler]}]};
		this.#drop(event, repeats);
		return earlier;
	}

	/** Our entries for an event. */
	entries(event: string): HookEntry[] {
		return this.#groupsOf(event).flatMap(({matcher, hooks}) =>
			hooks.filter(handler => this.#isOurs(handler)).map(handler => ({event, matcher, handler})),
		);
	}

	/** Removes our entries for an event, or only the one with this matcher, and returns them. */
	remove(event: string, matcher?: string): HookEntry[] {
		const found = this.entries(event).filter(entry => matcher === undefined || sameMatcher(entry.matcher, matcher));
		this.#drop(
			event,
			found.map(({handler}) => handler),
		);
		return found;
	}

	/** Keeps the file's indentation, line endings, mode and symbolic link. */
	save(): void {
		const indent = /^[ \t]+(?=")/m.exec(this.#text)?.[0] ?? '  ';
		const text = `${JSON.stringify(this.settings, undefined, indent).replace(markedNumber, '$1')}\n`;
		const content = this.#text.includes('\r\n') ? text.replaceAll('\n', '\r\n') : text;
		explaining('write', this.path, () => replaceFile(this.path, content, {isUsersOwn: true}));
	}

	get #hooks(): JsonObject {
		return (this.settings.hooks ?? {}) as JsonObject;
	}

	#groupsOf(event: string): Group[] {
		const groups = this.#hooks[event] ?? [];
		if (Array.isArray(groups) && groups.every(isGroup)) return groups;
		throw this.#refuse(`its "hooks.${event}" is not a list of {"matcher", "hooks"} objects`);
	}

	/** `--install` wrote it, wherever the program then was, or somebody wrote the same by hand. */
	#isOurs({command}: JsonObject): boolean {
		const {name} = this.agent;
		const ours = new RegExp(`^(?:\\S*/)?agent-console hook ${name}(?: |$)| hook ${name} --entry-version \\d+ `);
		return typeof command === 'string' && ours.test(command);
	}

	/** Removes these handlers, and whatever in the file that leaves empty. */
	#drop(event: string, handlers: readonly JsonObject[]): void {
		if (handlers.length === 0) return;
		const groups = this.#groupsOf(event).flatMap(group => {
			const hooks = group.hooks.filter(handler => !handlers.includes(handler));
			return hooks.length === 0 && group.hooks.length > 0 ? [] : [{...group, hooks}];
		});
		this.#hooks[event] = groups;
		if (groups.length === 0) delete this.#hooks[event];
		if (Object.keys(this.#hooks).length === 0) delete this.settings.hooks;
	}

	#refuse(problem: string): Error {
		return cannot('change', this.path, `${problem}. Mend it, and try again. Nothing was written.`);
	}
}
