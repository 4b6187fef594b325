import {seedMask} from '../../core/text/secrets.js';
import type {Editor} from '../../tui/editor/editor.js';
import type {Transcript} from '../transcript/transcript.js';

const maxOriginals = 100;

/** Steps through a conversation's earlier prompts, exactly as they were sent. */
export class Recall {
	/** By call, the prompts of this run that the transcript had to alter. */
	readonly #originals = new Map<string, string>();
	#seen: string[] = [];
	#older?: Iterator<string>;
	#index = -1;

	constructor(
		private readonly transcript: Transcript,
		private readonly draft: Editor,
	) {}

	/** Whether the draft is empty, or an earlier prompt unchanged. Only then may another replace it. */
	get isPossible(): boolean {
		return this.draft.isEmpty || this.draft.text === this.#seen[this.#index];
	}

	remember(callId: string, original: string): void {
		this.#originals.set(callId, original);
		const [oldest = ''] = this.#originals.keys();
		if (this.#originals.size > maxOriginals) this.#originals.delete(oldest);
	}

	step(by: 1 | -1): void {
		if (this.draft.isEmpty) [this.#seen, this.#older, this.#index] = [[], this.#prompts(), -1];
		const index = Math.max(-1, this.#index + by);
		while (index >= this.#seen.length) {
			const next = this.#older?.next();
			if (!next || next.done) return;
			if (!this.#seen.includes(next.value)) this.#seen.push(next.value);
		}

		this.#index = index;
		this.draft.set(this.#seen[index] ?? '');
	}

	*#prompts(): Generator<string> {
		for (const {turn, text, altered} of this.transcript.openings()) {
			const original = altered || text.includes(seedMask) ? this.#originals.get(turn) : text;
			if (original !== undefined) yield original;
		}
	}
}
