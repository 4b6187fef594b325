import type {Diff} from '@agentclientprotocol/sdk';
import type {Edit} from '../../edits.js';
import {mcpToolName, objectOr, ReportedCall} from '../../reported-call.js';

/** It says where a command runs only in these words. */
const folderNote = /^\[(?:current working directory|in) (.+?)\](?: (?=\(|\[background\]$)|$)/;

export class GeminiCall extends ReportedCall {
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

	/** It says that it deletes a file which it only empties. */
	protected override editOf(diff: Diff): Edit {
		return {...super.editOf(diff), deletesFile: false};
	}
}
