import {setTimeout} from 'node:timers/promises';
import type {PlanEntry, ToolCallUpdate} from '@agentclientprotocol/sdk';
import {parsePatch} from 'diff';
import {isObject, type JsonObject} from '../../../../library/protocol/json.js';
import {againstDisk, type Edit, filesOf} from '../../edits.js';
import {editsOfPatch} from '../../patch.js';
import {objectOr, ReportedCall, textOr} from '../../reported-call.js';
import type {ToolCall} from '../../tool-call.js';

/** How long a question waits for arguments that are on their way. */
const lateInputMs = 2000;

function editOf({filePath, movePath, patch, type = 'add'}: JsonObject): Edit[] {
	const path = movePath ?? filePath;
	if (typeof path !== 'string' || typeof patch !== 'string') return [];
	try {
		const hunks = parsePatch(patch).flatMap(each => each.hunks);
		const isWhole = type === 'add' && hunks.every(({oldLines}) => oldLines === 0);
		return [{path, before: isWhole ? undefined : '', after: '', hunks, deletesFile: type === 'delete'}];
	} catch {
		return [];
	}
}

/** The diffs in a request's own arguments. For indented code, or a file with a byte order mark, it has no other. */
const editsIn = ({filepath, diff, files}: JsonObject): Edit[] =>
	Array.isArray(files) ? files.filter(isObject).flatMap(editOf) : editOf({filePath: filepath, patch: diff});

/** The change that a tool's own arguments make to the files, unless there is any doubt of it. */
function exactEdits(tool: unknown, input: JsonObject, folder: string): Edit[] | undefined {
	const {filePath: path, content, oldString: before, newString: after, replaceAll, patchText} = input;
	if (tool === 'apply_patch') return editsOfPatch(`${patchText}`, folder);
	if (typeof path !== 'string') return undefined;
	if (tool === 'write' && typeof content === 'string') return [{path, after: content}];
	if (tool !== 'edit' || typeof before !== 'string' || typeof after !== 'string') return undefined;
	const edit = {path, before: before || undefined, after, isEverywhere: replaceAll === true};
	return before === '' || againstDisk([edit], folder)[0]?.scope === 'file' ? [edit] : undefined;
}

const trimmedNote = "This diff is the agent's own, which leaves out the indentation that all its lines share.";

const isStep = (todo: unknown): todo is PlanEntry =>
	isObject(todo) && typeof todo.content === 'string' && /^(?:pending|in_progress|completed)$/.test(`${todo.status}`);

/** A tool call of OpenCode, which says in its arguments much that other agents say in the fields of ACP. */
export class OpenCodeCall extends ReportedCall {
	#edits: readonly Edit[] = [];

	override get plan(): PlanEntry[] | undefined {
		if (this.fields.name !== 'todowrite' || this.status === 'failed') return undefined;
		return [objectOr(this.fields.rawInput).todos].flat().filter(isStep);
	}

	protected override get commandFolder(): string | undefined {
		return textOr(this.input.workdir);
	}

	override update(update: ToolCallUpdate): void {
		super.update(update);
		// Only the first title is the tool's name.
		if (update.status === 'pending') this.fields.name ??= update.title;
		this.exitCode = objectOr(objectOr(update.rawOutput).metadata).exit;
	}

	/** It may ask a moment before it reports the tool's arguments, such as the folder in which a command runs. */
	override async awaitInput(): Promise<void> {
		for (let waitedMs = 0; this.status === 'pending' && waitedMs < lateInputMs; waitedMs += 20) await setTimeout(20);
	}

	override addRequest(request: ToolCallUpdate): ToolCall {
		const given = objectOr(request.rawInput);
		const outsideFolders = [given.parentDir, given.directories].flat().filter(each => typeof each === 'string');
		if (request.kind === 'other' && outsideFolders.length > 0) {
			const {name, folder, input} = this.toolCall;
			return {name, folder, outsideFolders, input: this.status === 'pending' ? given : input};
		}

		if (request.kind === 'edit') this.#edits = exactEdits(this.name, this.input, this.folder) ?? editsIn(given);
		return super.addRequest(request);
	}

	override get toolCall(): ToolCall {
		const call = super.toolCall;
		if (this.#edits.length === 0) return call;
		const shown = filesOf(this.#edits, call.folder);
		const named = [...filesOf(call.edits ?? [], call.folder), ...(call.unshownFiles ?? [])];
		const unshownFiles = named.filter(file => !shown.includes(file));
		// These two repeat the diff, but the model's own patch also says what becomes of a file that has none.
		const {files: _, patchText, ...others} = objectOr(call.input);
		const input = unshownFiles.length > 0 && patchText ? {patchText, ...others} : others;
		return {
			...call,
			edits: this.#edits,
			unshownFiles,
			notes: this.#edits.some(edit => edit.hunks) ? [trimmedNote] : [],
			input,
		};
	}
}
