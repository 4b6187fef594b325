import type {Diff, PlanEntry, ToolCallContent, ToolCallUpdate} from '@agentclientprotocol/sdk';
import type {Activity} from '../../library/protocol/activity.js';
import {isObject, type JsonObject} from '../../library/protocol/json.js';
import {againstDisk, type Edit, filesOf, shortPath, unifiedDiff} from './edits.js';
import {otherInput, type ToolCall} from './tool-call.js';

/** A command's output beyond this is not kept while it runs. */
const maxTerminalLength = 8 * 1024 * 1024;

const kindNames: Readonly<Record<string, string>> = {execute: 'Shell', switch_mode: 'Switch mode', other: 'Tool'};

export const textOr = (value: unknown): string | undefined => (typeof value === 'string' ? value : undefined);
export const objectOr = (value: unknown): JsonObject => (isObject(value) ? value : {});

const textsIn = (content: readonly ToolCallContent[]): string[] =>
	content.flatMap(part => {
		if (part.type !== 'content') return [];
		return part.content.type === 'text' ? part.content.text : `(${part.content.type.replace('_', ' ')})`;
	});

export const mcpToolName = (server: unknown, tool: unknown): string | undefined =>
	typeof server === 'string' && typeof tool === 'string' ? `mcp__${server}__${tool}` : undefined;

/** One tool call, pieced together from the updates and the request for permission that an ACP agent sends of it. */
export class ReportedCall {
	/** Whether its card has been sent. */
	isShown = false;
	/** Whether the agent asked to make it, and was told no. */
	isRejected = false;
	protected fields: Partial<ToolCallUpdate> = {};
	protected exitCode?: unknown;
	#output = '';

	constructor(
		readonly id: string,
		private readonly folder: string,
	) {}

	get status() {
		return this.fields.status ?? 'pending';
	}

	get kind() {
		return this.fields.kind ?? 'other';
	}

	get isOver(): boolean {
		return this.status === 'completed' || this.status === 'failed';
	}

	/** Set if the call does nothing but update the agent's plan. */
	get plan(): PlanEntry[] | undefined {
		return undefined;
	}

	/** Agents announce a call before the model has written its arguments, and say more of an edit when they ask. */
	get isReadyToShow(): boolean {
		if (this.isOver || this.kind === 'edit') return this.isOver;
		const {cwd: _, ...input} = objectOr(this.fields.rawInput);
		return this.status === 'in_progress' || Object.keys(input).length > 0;
	}

	update(update: ToolCallUpdate): void {
		const given = Object.entries(update).filter(([, value]) => value !== null && value !== undefined && value !== '');
		const content = update.content?.length ? update.content : this.fields.content;
		this.fields = {...this.fields, ...Object.fromEntries(given), content};
		const texts = this.status === 'pending' ? [] : textsIn(update.content ?? []);
		if (texts.length > 0) this.#output = texts.join('\n');

		// Some agents stream a command's output in fields that ACP does not define.
		const {terminal_output, terminal_output_delta, terminal_exit} = objectOr(update._meta);
		const more = textOr(objectOr(terminal_output ?? terminal_output_delta).data) ?? '';
		if (this.#output.length < maxTerminalLength) this.#output += more;
		this.exitCode = objectOr(terminal_exit).exit_code ?? this.exitCode;
	}

	/** Resolves once the agent has said all that it will say of the call before it is allowed. */
	async awaitInput(): Promise<void> {}

	/** Takes in a request for permission, which may leave out what the updates before it said. Gives what it asks for. */
	addRequest({rawInput, status: _, ...rest}: ToolCallUpdate): ToolCall {
		const merged = {...objectOr(this.fields.rawInput), ...objectOr(rawInput)};
		const output = this.#output;
		this.update({...rest, rawInput: isObject(rawInput) ? merged : rawInput});
		this.#output = output;
		return this.toolCall;
	}

	get toolCall(): ToolCall {
		const {folder, kind, input} = this;
		const {title, content, locations, rawInput} = this.fields;
		// Another kind of tool may have an argument called `command`, which it need not run here, or in a shell.
		const command = kind === 'execute' ? textOr(rawInput === undefined ? title : input.command) : undefined;
		const edits = (content ?? []).flatMap(part => (part.type === 'diff' ? this.editOf(part) : []));
		const edited = new Set(filesOf(edits, folder));
		const paths = (locations ?? []).map(({path}) => path).filter(path => !edited.has(shortPath(path, folder)));
		return {
			name: this.name ?? kindNames[kind] ?? kind.replace(/^./, first => first.toUpperCase()),
			folder,
			command,
			commandFolder: this.commandFolder,
			edits,
			// An agent may give no diff for a file that it moves away, or for a very large change.
			unshownFiles: kind === 'edit' ? paths.map(path => shortPath(path, folder)) : [],
			notes: [
				...(command === undefined && edits.length === 0 ? [title ?? ''] : []),
				...this.texts,
				...(command === undefined && kind !== 'edit' ? paths : []),
			].filter(Boolean),
			input: rawInput,
		};
	}

	protected get input(): JsonObject {
		return objectOr(this.fields.rawInput);
	}

	/** What the agent says of the call. */
	protected get texts(): string[] {
		return textsIn(this.fields.content ?? []);
	}

	protected get name(): string | undefined {
		return this.fields.name ?? undefined;
	}

	/** Where a command runs. The model can write any argument, so of a known agent only the one it obeys is believed. */
	protected get commandFolder(): string | undefined {
		return textOr(this.input.workdir ?? this.input.cwd);
	}

	protected editOf({path, oldText, newText, _meta}: Diff): Edit {
		const isEverywhere = this.input.replace_all === true || this.input.replaceAll === true;
		return {path, before: oldText ?? undefined, after: newText, deletesFile: _meta?.kind === 'delete', isEverywhere};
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
			input.path = filesOf(edits, folder).join(', ');
			input.diff = unifiedDiff(isAsking ? againstDisk(edits, folder) : edits, folder);
		} else {
			const [place, ...others] = this.fields.locations ?? [];
			const isAboutOneFile = place && others.length === 0 && (this.kind === 'read' || this.kind === 'edit');
			if (isAboutOneFile) input.path = shortPath(place.path, folder);
			else if (this.fields.title && this.fields.title !== name) input.title = this.fields.title;
		}

		// `input` is spread twice so that its fields come first, and also win over a tool's argument of the same name.
		return {type: 'tool_use', id: this.id, name, input: {...input, ...otherInput(call), ...input}};
	}

	get result(): Activity {
		const {rawOutput} = this.fields;
		const raw = objectOr(rawOutput);
		const mcpTexts = [objectOr(raw.result).content].flat().flatMap(part => textOr(objectOr(part).text) ?? []);
		const said = textOr(raw.output ?? raw.formatted_output ?? objectOr(raw.error).message ?? raw.error);
		const output = textOr(rawOutput) ?? (this.#output || said || mcpTexts.join('\n'));
		const isError = this.status === 'failed' || (this.isRejected && !this.isOver) || Boolean(this.exitCode);
		return {type: 'tool_result', id: this.id, output: output || (this.isRejected ? 'Not allowed.' : ''), isError};
	}
}
