import type {Diff, ToolCallUpdate} from '@agentclientprotocol/sdk';
import type {ToolResult} from '../../../../library/protocol/activity.js';
import type {Edit} from '../../edits.js';
import {ReportedCall} from '../../reported-call.js';
import type {ToolCall} from '../../tool-call.js';
import {notebookEdit} from './notebook.js';

export class ClaudeCall extends ReportedCall {
	#cellEdit?: Edit;

	override get kind() {
		return this.name === 'NotebookEdit' ? 'edit' : super.kind;
	}

	/** It gives no diff for a notebook. The cell is read now, since it will have changed once the call has run. */
	override addRequest(request: ToolCallUpdate): ToolCall {
		super.addRequest(request);
		if (this.name === 'NotebookEdit') this.#cellEdit = notebookEdit(this.input, this.folder);
		return this.toolCall;
	}

	/** It gives a command's exit code only as the first line of its error. */
	override get result(): ToolResult {
		const result = super.result;
		const [line = '', code] = (result.isError && /^Exit code (\d+)\n?/.exec(result.output)) || [];
		return code ? {...result, exitCode: Number(code), output: result.output.slice(line.length)} : result;
	}

	protected override get edits(): Edit[] {
		return this.#cellEdit ? [this.#cellEdit] : super.edits;
	}

	protected override get paths(): string[] {
		return this.name === 'NotebookEdit' ? [`${this.input.notebook_path}`] : super.paths;
	}

	/** Every command runs in the agent's own folder. */
	protected override get commandFolder(): undefined {
		return undefined;
	}

	protected override editOf(diff: Diff): Edit {
		return {...super.editOf(diff), takesLineBreak: true};
	}
}
