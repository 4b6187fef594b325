import type {ToolCallUpdate} from '@agentclientprotocol/sdk';
import {mcpToolName, objectOr, ReportedCall, textOr} from '../../reported-call.js';
import type {ToolCall} from '../../tool-call.js';

const unquoted = (word: string): string =>
	word.replace(
		/'([^']*)'|"([^"\\]*(?:\\.[^"\\]*)*)"/gs,
		(_, single, double) => single ?? double.replace(/\\([$`"\\])/g, '$1'),
	);

export class CodexCall extends ReportedCall {
	/** It quotes a command for its shell. If that took both kinds of quotes, only the title has them taken off again. */
	override addRequest(request: ToolCallUpdate): ToolCall {
		const {title, rawInput} = request;
		const isQuoted = unquoted(`${objectOr(rawInput).command}`) === title;
		return super.addRequest(isQuoted ? {...request, rawInput: {...objectOr(rawInput), command: title}} : request);
	}

	protected override get commandFolder(): string | undefined {
		return textOr(this.input.cwd);
	}

	/** It gives the tool of an MCP server no name, and the kind of a shell command. */
	protected override get name(): string | undefined {
		return super.name ?? (this.kind === 'execute' ? mcpToolName(this.input.server, this.input.tool) : undefined);
	}
}
