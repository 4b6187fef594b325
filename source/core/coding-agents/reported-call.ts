import type {ToolCallContent, ToolCallUpdate} from '@agentclientprotocol/sdk';
import type {Activity} from '../../library/protocol/activity.js';
import {isObject, type JsonObject} from '../../library/protocol/json.js';
import {againstDisk, type Edit, shortPath, unifiedDiff} from './edits.js';
import {otherInput, type ToolCall} from './tool-call.js';

/** A command's output beyond this is not kept while it runs. */
const maxTerminalLength = 8 * 1024 * 1024;

const kindNames: Readonly<Record<string, string>> = {execute: 'Shell', switch_mode: 'Switch mode', other: 'Tool'};

/** Gemini CLI says where a command runs only in these words. */
const folderNote = /^\[(?:current working directory|in) (.+?)\](?: |$)/;

const textOr = (value: unknown): string | undefined => (typeof value === 'string' ? value : undefined);
const objectOr = (value: unknown): JsonObject => (isObject(value) ? value : {});

const textsIn = (content: readonly ToolCallContent[]): string[] =>
	content.flatMap(part => {
		if (part.type !== 'content') return [];
		return part.content.type === 'text' ? part.content.text : `(${part.content.type.replace('_', ' ')})`;
	});

/** One tool call, pieced together from the updates and the request for permission that an ACP agent sends of it. */
export class ReportedCall {
	/** Whether its card has been sent. */
	isShown = false;
	#known: Partial<ToolCallUpdate> = {};
	#output = '';
	#exitCode?: unknown;

	constructor(
		readonly id: string,
		private readonly folder: string,
	) {}

	get status() {
		return this.#known.status ?? 'pending';
	}

	get kind() {
		return this.#known.kind ?? 'other';
	}

	get isOver(): boolean {
		return this.status === 'completed' || this.status === 'failed';
	}

	/** Agents announce a call before the model has written its arguments, and say more of an edit when they ask. */
	get isReadyToShow(): boolean {
		if (this.isOver || this.kind === 'edit') return this.isOver;
		const {cwd: _, ...input} = objectOr(this.#known.rawInput);
		return this.status === 'in_progress' || Object.keys(input).length > 0;
	}

	update(update: ToolCallUpdate): void {
		const given = Object.entries(update).filter(([, value]) => value !== null && value !== undefined && value !== '');
		const content = update.content?.length ? update.content : this.#known.content;
		this.#known = {...this.#known, ...Object.fromEntries(given), content};
		const texts = this.status === 'pending' ? [] : textsIn(update.content ?? []);
		if (texts.length > 0) this.#output = texts.join('\n');

		// Codex streams a command's output in fields of its own.
		const {terminal_output, terminal_output_delta, terminal_exit} = objectOr(update._meta);
		const more = textOr(objectOr(terminal_output ?? terminal_output_delta).data) ?? '';
		if (this.#output.length < maxTerminalLength) this.#output += more;
		this.#exitCode = objectOr(terminal_exit).exit_code ?? this.#exitCode;
	}

	/** A request for permission may leave out what the updates before it said. */
	addRequest({rawInput, status: _, ...rest}: ToolCallUpdate): void {
		const earlier = this.#known.rawInput;
		const merged = isObject(earlier) && isObject(rawInput) ? {...earlier, ...rawInput} : rawInput;
		const output = this.#output;
		this.update({...rest, rawInput: merged});
		this.#output = output;
	}

	get toolCall(): ToolCall {
		const {folder} = this;
		const {name, title, content, locations, rawInput} = this.#known;
		const input = objectOr(rawInput);
		const texts = textsIn(content ?? []);
		const isTitleTheCommand = this.kind === 'execute' && rawInput === undefined;
		const command = textOr(input.command) ?? (isTitleTheCommand ? (title ?? undefined) : undefined);
		const isEverywhere = input.replace_all === true || input.replaceAll === true;
		const edits = (content ?? []).flatMap((part): Edit[] =>
			part.type === 'diff'
				? [{path: part.path, before: part.oldText ?? undefined, after: part.newText, isEverywhere}]
				: [],
		);
		const paths = (locations ?? []).map(({path}) => path).filter(path => !edits.some(edit => edit.path === path));
		return {
			name: name ?? kindNames[this.kind] ?? this.kind.replace(/^./, first => first.toUpperCase()),
			folder,
			command,
			commandFolder: textOr(input.workdir) ?? textOr(input.cwd) ?? folderNote.exec(texts[0] ?? '')?.[1],
			edits,
			notes: [
				...(command === undefined && edits.length === 0 ? [title ?? ''] : []),
				...texts.map(text => (command === undefined ? text : text.replace(folderNote, ''))),
				...(command === undefined ? paths : []),
			].filter(Boolean),
			input: rawInput,
		};
	}

	/** The first field of its input is the one that a closed card shows. */
	card({isAsking = false} = {}): Activity {
		const call = this.toolCall;
		const {name, folder, command, commandFolder = '.', edits = []} = call;
		const input: JsonObject = {};
		if (command !== undefined) {
			input.command = command;
			if (shortPath(commandFolder, folder) !== '.') input.folder = commandFolder;
		} else if (edits.length > 0) {
			input.path = edits.map(edit => shortPath(edit.path, folder)).join(', ');
			input.diff = unifiedDiff(isAsking ? edits.map(edit => againstDisk(edit, folder)) : edits, folder);
		} else {
			const [place, ...others] = this.#known.locations ?? [];
			const isAboutOneFile = place && others.length === 0 && this.kind === 'read';
			if (isAboutOneFile) input.path = shortPath(place.path, folder);
			else if (this.#known.title && this.#known.title !== name) input.title = this.#known.title;
		}

		return {type: 'tool_use', id: this.id, name, input: {...input, ...otherInput(call), ...input}};
	}

	get result(): Activity {
		const {rawOutput} = this.#known;
		const raw = objectOr(rawOutput);
		const output = textOr(rawOutput) ?? (this.#output || textOr(raw.output ?? raw.formatted_output ?? raw.error) || '');
		const isError = this.status === 'failed' || Boolean(this.#exitCode);
		return {type: 'tool_result', id: this.id, output, isError};
	}
}
