import type {Question} from '../calls/question.js';
import {PrivateFolder} from './private-folder.js';

export type State = 'running' | 'input_required' | 'completed' | 'failed' | 'cancelled' | 'expired';

export type ToolReport = Readonly<Record<string, unknown>>;

/** A call that an assistant has started, and comes back to by its ID. */
export abstract class Job {
	readonly startedAt = new Date();
	/** Holds what came back, for as long as the call is tracked. */
	readonly folder = new PrivateFolder();
	endedAt?: Date;
	/** Whether the assistant has been given its final result. */
	isCollected = false;
	onChange: () => void = () => {};
	#finalState?: State;

	constructor(
		readonly id: string,
		/** Whom the call went to, and the label that the assistant gave it. */
		readonly about: {readonly address?: string; readonly from?: readonly string[]; readonly label?: string},
	) {}

	get state(): State {
		return this.#finalState ?? (this.questions.length > 0 ? 'input_required' : 'running');
	}

	/** Those that wait for an answer, oldest first. */
	get questions(): Question[] {
		return [];
	}

	/** Resolves once it has ended. The other side has `patienceMs` to confirm that. */
	abstract cancel(reason: string, patienceMs: number): Promise<void>;

	/** What a result holds beyond the ID and the state. */
	protected abstract get details(): ToolReport;

	/** The result, to be given to the assistant. */
	collect(): ToolReport {
		this.isCollected = this.endedAt !== undefined;
		return {call_id: this.id, state: this.state, label: this.about.label, ...this.details};
	}

	protected end(state: State): void {
		this.#finalState = state;
		this.endedAt = new Date();
		this.onChange();
	}
}
