import {safe, safeLine} from '../../core/text/safe.js';
import {count, dotted} from '../../core/text/words.js';
import {ConnectionState} from '../../library/connection/state.js';
import {Failure, messageOf} from '../../library/protocol/failure.js';
import {type Block, liveBlock, textBlocks} from '../../tui/text/block.js';
import {style} from '../../tui/text/style.js';
import {fit, shorten, truncate} from '../../tui/text/width.js';
import {wrap} from '../../tui/text/wrap.js';
import {Viewport} from '../../tui/viewport.js';
import {paintVerdict} from '../transcript/captions.js';
import {Draft} from './draft.js';
import type {Fleet} from './fleet.js';
import type {FleetRow} from './fleet-row.js';
import type {Services} from './services.js';
import type {ShownCall} from './shown-call.js';
import type {Thread} from './thread.js';

const batchSize = 32;

type Target = {readonly row: FleetRow; shown?: ShownCall; refusal?: string};

function stateOf({shown, refusal}: Target): string {
	if (!shown) return refusal === undefined ? 'queued' : 'not sent';
	return shown.call.log.verdict?.outcome ?? shown.call.progress;
}

function describe(target: Target, width: number): string[] {
	const {row, shown, refusal} = target;
	const verdict = shown?.call.log.verdict;
	const state = stateOf(target);
	const paint = {waiting: style.yellow, 'not sent': style.red}[state] ?? style.dim;
	const word = verdict ? paintVerdict(verdict, state) : paint(state);
	const room = Math.min(40, width - state.length - 1);
	const heading = `${fit(shorten(row.label, room), room)} ${word}`;
	return [heading, style.dim(truncate(`  ${safeLine(refusal || verdict?.text || shown?.lastLine || '')}`, width))];
}

/** One prompt to all the marked agents, and an overview of how each is doing. Each reply goes to its conversation. */
export class Broadcast implements Thread {
	readonly draft: Draft;
	readonly viewport = new Viewport({blocks: () => this.#blocks});
	#targets: Target[] = [];
	#blocks: Block[] = [];
	#pending: Target[] = [];
	/** The prompt, for as long as no agent is known to have it. */
	#unsent?: string;
	readonly #running = new Set<Target>();

	constructor(
		private readonly services: Services,
		private readonly fleet: Fleet,
	) {
		this.draft = new Draft(services, 'broadcast');
	}

	get title(): string {
		return `broadcast to ${count(this.fleet.marked.size, 'marked agent')}`;
	}

	get isListening(): boolean {
		return this.#running.size > 0 || this.#pending.length > 0;
	}

	get hasRun(): boolean {
		return this.#targets.length > 0;
	}

	/** Throws if the draft could not go out now. */
	check(): void {
		this.services.bus.require();
		if (this.fleet.marked.size === 0)
			throw new Failure('invalid', 'No agent is marked. Mark some with Space in the fleet.');
		if (this.isListening)
			throw new Failure('invalid', 'The last broadcast is still running. Wait, or stop it with ^C.');
	}

	send(): void {
		this.check();
		const {text} = this.draft.take();
		this.#targets = [...this.fleet.marked].map(row => ({row}));
		this.#pending = [...this.#targets];
		this.#blocks = [
			...textBlocks(safe(text), {paint: style.bold}),
			liveBlock(width => [...wrap(this.#summary(), width), '']),
			...this.#targets.map(target => liveBlock(width => describe(target, width))),
		];
		this.viewport.toTop();
		this.#unsent = text;
		void this.#sendAll(text);
	}

	interrupt(): void {
		this.dropPending();
		for (const {row} of this.#running) row.conversation?.interrupt();
	}

	dropPending(): void {
		for (const target of this.#pending.splice(0)) target.refusal = 'The broadcast was stopped first.';
	}

	#summary(): string {
		const counts = new Map<string, number>();
		for (const state of this.#targets.map(stateOf)) counts.set(state, (counts.get(state) ?? 0) + 1);
		return dotted(...[...counts].map(([state, number]) => `${number} ${state}`));
	}

	/** Waits only for the server to have each batch, so that no agent's slowness holds up another's prompt. */
	async #sendAll(text: string): Promise<void> {
		const pending = this.#pending;
		const state = ConnectionState.of(this.services.bus.require().nc);
		while (pending.length > 0) {
			await Promise.all(pending.splice(0, batchSize).map(target => this.#sendOne(target, text)));
			await state.confirm();
		}

		this.#restoreIfUnsent();
	}

	async #sendOne(target: Target, text: string): Promise<void> {
		const conversation = this.fleet.conversationOf(target.row);
		if (conversation.isBusy) {
			target.refusal = 'It was busy with another prompt of yours.';
			return;
		}

		this.#running.add(target);
		try {
			target.shown = await conversation.start({text, files: []}, ({isUnsent}) => {
				if (!isUnsent) this.#unsent = undefined;
				this.#running.delete(target);
				this.#restoreIfUnsent();
			});
		} catch (error) {
			target.refusal = messageOf(error);
			this.#running.delete(target);
		}
	}

	#restoreIfUnsent(): void {
		if (this.isListening || this.#unsent === undefined) return;
		this.draft.restore({text: this.#unsent});
		this.#unsent = undefined;
	}
}
