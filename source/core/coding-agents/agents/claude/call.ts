import type {Diff} from '@agentclientprotocol/sdk';
import type {Edit} from '../../edits.js';
import {ReportedCall} from '../../reported-call.js';

export class ClaudeCall extends ReportedCall {
	/** Every command runs in the agent's own folder. */
	protected override get commandFolder(): undefined {
		return undefined;
	}

	protected override editOf(diff: Diff): Edit {
		return {...super.editOf(diff), takesLineBreak: true};
	}
}
