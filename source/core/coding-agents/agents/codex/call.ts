import type {ToolCallUpdate} from '@agentclientprotocol/sdk';
import {type Edit, shortPath, textOfFile} from '../../edits.js';
import {mcpToolName, objectOr, ReportedCall, textOr} from '../../reported-call.js';
import type {ToolCall} from '../../tool-call.js';

const unquoted = (word: string): string =>
	word.replace(
		/'([^']*)'|"([^"\\]*(?:\\.[^"\\]*)*)"/gs,
		(_, single, double) => single ?? double.replace(/\\([$`"\\])/g, '$1'),
	);

/** It gives no diff for a change of over 1 MB, which may well be what a larger file is named for. */
const maxMovedLength = 1024 * 1024;

export class CodexCall extends ReportedCall {
	/** The file that each move starts from, by its target. */
	readonly #sources = new Map<string, string>();

	/** It quotes a command for its shell. If that took both kinds of quotes, only the title has them taken off again. */
	override addRequest(request: ToolCallUpdate): ToolCall {
		const {title, rawInput} = request;
		this.#findMoves();
		const isQuoted = unquoted(`${objectOr(rawInput).command}`) === title;
		return super.addRequest(isQuoted ? {...request, rawInput: {...objectOr(rawInput), command: title}} : request);
	}

	protected override get commandFolder(): string | undefined {
		return textOr(this.input.cwd);
	}

	protected override get edits(): Edit[] {
		return super.edits.map(edit => ({...edit, from: this.#sources.get(shortPath(edit.path, this.folder))}));
	}

	/** It reads and searches with its shell. It gives the tool of an MCP server no name, and the kind of a command. */
	protected override get name(): string | undefined {
		if (this.fields.title === 'List files') return 'List';
		if (super.name === 'exec_command') return undefined;
		return super.name ?? (this.kind === 'execute' ? mcpToolName(this.input.server, this.input.tool) : undefined);
	}

	/** It reports a move as an edit of the target, and only names the source just before that. */
	#findMoves(): void {
		const paths = this.paths.map(file => shortPath(file, this.folder));
		const editsOf = (file: string): Edit[] => super.edits.filter(edit => shortPath(edit.path, this.folder) === file);
		for (const [index, target] of paths.entries()) {
			const [source, edits] = [paths[index - 1], editsOf(target)];
			if (source === undefined || edits.length === 0 || editsOf(source).length > 0) continue;
			const text = textOfFile(source, this.folder);
			if (text === undefined || text.length > maxMovedLength) continue;
			const isOfSource = ({before, deletesFile}: Edit) => before !== undefined && !deletesFile && text.includes(before);
			if (edits.every(isOfSource)) this.#sources.set(target, source);
		}
	}
}
