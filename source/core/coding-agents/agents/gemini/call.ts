import path from 'node:path';
import type {Diff} from '@agentclientprotocol/sdk';
import {type Edit, textOfFile} from '../../edits.js';
import {mcpToolName, objectOr, ReportedCall} from '../../reported-call.js';

/** It says where a command runs only in these words. */
const folderNote = /^\[(?:current working directory|in) (.+?)\](?: (?=\(|\[background\]$)|$)/;

export class GeminiCall extends ReportedCall {
	protected override readonly reportsFailedCommands = false;

	/** It gives no arguments, and the exact command as the title. */
	protected override get command(): string | undefined {
		return super.command ?? this.fields.title ?? undefined;
	}

	/** It names only the plan's file. The tool is known by the call's ID, since a model can write another tool's title. */
	protected override get proposal(): string | undefined {
		const file = /^Requesting plan approval for: (.+)$/.exec(this.fields.title ?? '')?.[1];
		return file && this.id.startsWith('exit_plan_mode__') ? textOfFile(file, path.dirname(file)) : undefined;
	}

	protected override get commandFolder(): string | undefined {
		return folderNote.exec(super.texts[0] ?? '')?.[1];
	}

	protected override get texts(): string[] {
		return this.kind === 'execute' ? super.texts.map(text => text.replace(folderNote, '')) : super.texts;
	}

	/** It gives the tool of an MCP server no name. */
	protected override get name(): string | undefined {
		const {server_name, tool_name} = objectOr(objectOr(objectOr(this.fields._meta)['gemini-cli']).mcp);
		return super.name ?? mcpToolName(server_name, tool_name);
	}

	/** It says that it deletes a file which it only empties, and that a new one was empty. */
	protected override editOf(diff: Diff): Edit {
		return {...super.editOf(diff), before: diff.oldText || undefined, deletesFile: false};
	}
}
