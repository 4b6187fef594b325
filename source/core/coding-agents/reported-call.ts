import type {Diff, PlanEntry, ToolCallContent, ToolCallUpdate} from '@agentclientprotocol/sdk';
import type {Activity, ToolResult} from '../../library/protocol/activity.js';
import {isObject, type JsonObject} from '../../library/protocol/json.js';
import {againstDisk, type Edit, filesOf, shortPath, sinceMade, unifiedDiff} from './edits.js';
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
	/** Whether the agent asked to make it. */
	isAsked = false;
	/** Whether it was then told no. */
	isRejected = false;
	/** The edits that its card shows. */
	shownEdits: readonly Edit[] = [];
	/** Without that, a command that has ended cannot be said to have succeeded. */
	protected readonly reportsFailedCommands: boolean = true;
	protected fields: Partial<ToolCallUpdate> = {};
	protected exitCode?: unknown;
	#output = '';
	/** Each title and text so far. An update replaces the last, which may have been the only one with the command. */
	readonly #said = new Set<string>();

	constructor(
		readonly id: string,
		protected readonly folder: string,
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

	/** Whether it is known to have changed files. What a command does is never known. */
	get hasChangedFiles(): boolean {
		return this.status === 'completed' && !this.isRejected && /^(?:edit|delete|move)$/.test(this.kind);
	}

	/** Set if the call does nothing but update the agent's plan. */
	get plan(): PlanEntry[] | undefined {
		return undefined;
	}

	/** Agents announce a call before the model has written its arguments, and say more of an edit when they ask. */
	get isReadyToShow(): boolean {
		if (this.isOver || this.kind === 'edit' || this.kind === 'switch_mode') return this.isOver;
		const {cwd: _, ...input} = objectOr(this.fields.rawInput);
		return this.status === 'in_progress' || Object.keys(input).length > 0;
	}

	update(update: ToolCallUpdate): void {
		const given = Object.entries(update).filter(([, value]) => value !== null && value !== undefined && value !== '');
		const content = update.content?.length ? update.content : this.fields.content;
		this.fields = {...this.fields, ...Object.fromEntries(given), content};
		if (!this.isAsked && this.fields.rawInput === undefined) {
			for (const text of [update.title, ...this.texts]) if (text) this.#said.add(text);
		}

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
		this.isAsked = true;
		return this.toolCall;
	}

	get toolCall(): ToolCall {
		const {folder, kind, edits} = this;
		const {title, rawInput} = this.fields;
		// Another kind of tool may have an argument called `command`, which it need not run here, or in a shell.
		const command = kind === 'execute' ? this.command : undefined;
		const edited = new Set(filesOf(edits, folder));
		const paths = this.paths.filter(path => !edited.has(shortPath(path, folder)));
		return {
			name: this.name ?? kindNames[kind] ?? kind.replace(/^./, first => first.toUpperCase()),
			folder,
			command,
			commandFolder: this.commandFolder,
			edits,
			plan: this.proposal,
			// An agent may give no diff for a file that it moves away, or for a very large change.
			unshownFiles: kind === 'edit' ? paths.map(path => shortPath(path, folder)) : [],
			notes: [
				...(command === undefined && edits.length === 0 ? [...this.#said, title ?? ''] : []),
				...this.texts,
				...(command === undefined && kind !== 'edit' ? paths : []),
			].filter(Boolean),
			input: rawInput,
		};
	}

	protected get input(): JsonObject {
		return objectOr(this.fields.rawInput);
	}

	/** The exact command. A title is never taken for it, since that may only describe it. */
	protected get command(): string | undefined {
		return textOr(this.input.command);
	}

	protected get edits(): Edit[] {
		return (this.fields.content ?? []).flatMap(part => (part.type === 'diff' ? this.editOf(part) : []));
	}

	protected get paths(): string[] {
		return (this.fields.locations ?? []).map(({path}) => path);
	}

	/** The plan, in markdown, with which it asks to go ahead. */
	protected get proposal(): string | undefined {
		return this.kind === 'switch_mode' ? textOr(this.input.plan) : undefined;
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
	card(): Activity {
		const call = this.toolCall;
		const {folder, command, commandFolder = '.', edits = [], plan} = call;
		const name = plan === undefined ? call.name : 'Plan';
		const input: JsonObject = {};
		if (plan !== undefined) {
			input.title = plan.trim().split('\n')[0]?.replace(/^#+ /, '');
			input.plan = plan;
		} else if (command !== undefined) {
			input.command = command;
			if (shortPath(commandFolder, folder) !== '.') input.folder = commandFolder;
		} else if (edits.length > 0) {
			this.shownEdits = (this.hasChangedFiles ? sinceMade : againstDisk)(edits, folder);
			input.path = filesOf(edits, folder).join(', ');
			input.diff = unifiedDiff(this.shownEdits, folder);
		} else {
			const [place, ...others] = this.paths;
			const {title} = this.fields;
			const isAboutOneFile = place && others.length === 0 && (this.kind === 'read' || this.kind === 'edit');
			if (isAboutOneFile) input.path = shortPath(place, folder);
			else if (title && title !== name)
				input.title = title.startsWith(`${name} `) ? title.slice(name.length + 1) : title;
		}

		// `input` is spread twice so that its fields come first, and also win over a tool's argument of the same name.
		return {type: 'tool_use', id: this.id, name, input: {...input, ...otherInput(call), ...input}};
	}

	get result(): ToolResult {
		const {rawOutput} = this.fields;
		const raw = objectOr(rawOutput);
		const mcpTexts = [objectOr(raw.result).content].flat().flatMap(part => textOr(objectOr(part).text) ?? []);
		const said = textOr(raw.output ?? raw.formatted_output ?? objectOr(raw.error).message ?? raw.error);
		const output = textOr(rawOutput) ?? (this.#output || said || mcpTexts.join('\n'));
		const isError = this.status === 'failed' || (this.isRejected && !this.isOver) || Boolean(this.exitCode);
		const isUnknown = !isError && this.kind === 'execute' && !this.reportsFailedCommands;
		return {
			type: 'tool_result',
			id: this.id,
			output: output || (this.isRejected ? 'Not allowed.' : ''),
			isError,
			...(typeof this.exitCode === 'number' && this.exitCode !== 0 && {exitCode: this.exitCode}),
			...(isUnknown && {caveat: 'no exit code'}),
		};
	}
}
