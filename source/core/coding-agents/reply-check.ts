import {RequestRejectedError} from '../../library/protocol/failure.js';
import {safeLine} from '../text/safe.js';
import {maskSeeds} from '../text/secrets.js';
import type {AgentUpdate} from './agents/kind.js';

const maxWords = 500;

/** An error in an agent's own words, as a caller may be told it. */
export const agentFailed = (words: string): RequestRejectedError =>
	new RequestRejectedError(500, `the agent failed: ${safeLine(maskSeeds(words.trim()), maxWords)}`);

/** Follows a turn's updates, since an agent may call a turn complete although its model failed or said nothing. */
export class ReplyCheck {
	/** Whether the model has said something since its last step, which it would say again if it had to start again. */
	isInMidText = false;
	#isEmpty = true;
	#hasRestarted = false;
	/** Why it tried its model again, until that model answers. */
	#retry?: string;
	#failure?: string;

	/** Whether the agent's text is no longer a reply, but its error. */
	get isFailing(): boolean {
		return this.#failure !== undefined;
	}

	see(update: AgentUpdate): void {
		switch (update.sessionUpdate) {
			case 'failing':
				this.#failure ??= '';
				break;
			case 'retrying':
				this.#hasRestarted ||= this.isInMidText;
				this.isInMidText = false;
				this.#retry = update.reason ?? this.#retry ?? '';
				break;
			case 'agent_message_chunk': {
				const text = update.content.type === 'text' ? update.content.text : undefined;
				if (this.isFailing) this.#failure += text ?? '';
				else if (text?.trim() !== '') this.noteAnswer({isInMidText: true});
				break;
			}
			case 'tool_call':
			case 'tool_call_update':
				this.noteAnswer({isInMidText: this.isInMidText && !/completed|failed/.test(update.status ?? '')});
				break;
			case 'plan':
				this.noteAnswer();
				break;
			default:
		}
	}

	noteAnswer({isInMidText = false} = {}): void {
		this.isInMidText = isInMidText;
		this.#isEmpty = false;
		this.#retry = undefined;
	}

	/** Why a turn that the agent calls complete is not. One of its own commands need say nothing. */
	problem({isCommand}: {isCommand: boolean}): RequestRejectedError | undefined {
		if (this.#failure !== undefined) return agentFailed(this.#failure || 'its model gave an error');
		if (this.#retry !== undefined && !isCommand) return agentFailed(`its model gave no reply. ${this.#retry}`);
		if (this.#isEmpty && !isCommand) return new RequestRejectedError(500, 'the agent said and did nothing');
		if (!this.#hasRestarted) return undefined;
		return new RequestRejectedError(500, 'the agent finished, but its reply broke off once, so part of it may repeat');
	}
}
