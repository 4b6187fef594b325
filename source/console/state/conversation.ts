import {agentFor} from '../../core/bus/targets.js';
import type {Call} from '../../core/calls/call.js';
import {fileLimit, type Outgoing} from '../../core/calls/source.js';
import type {StoredPart} from '../../core/calls/stored-part.js';
import type {OpenCall} from '../../core/history/open-calls.js';
import {safe, safeLine} from '../../core/text/safe.js';
import {hasConversations} from '../../library/caller/prompt.js';
import type {Agent} from '../../library/protocol/agent.js';
import {newConversationName} from '../../library/protocol/conversation.js';
import {messageOf} from '../../library/protocol/failure.js';
import type {Viewport} from '../../tui/viewport.js';
import {Transcript} from '../transcript/transcript.js';
import {AgentControls} from './agent-controls.js';
import type {Card} from './card.js';
import {Draft} from './draft.js';
import {Recall} from './recall.js';
import type {Services} from './services.js';
import {ShownCall} from './shown-call.js';
import type {Thread} from './thread.js';

type Queued = Outgoing & {
	readonly wasQueued?: boolean;
	/** It was offered to the running turn, which may take it at any moment. So it cannot be taken back. */
	readonly isSteer?: boolean;
};

/** Everything said to one address, and by it. */
export class Conversation implements Thread {
	readonly title: string;
	readonly draft: Draft;
	readonly transcript: Transcript;
	readonly viewport: Viewport;
	readonly recall: Recall;
	readonly controls: AgentControls;
	/** Prompts typed while the agent was busy, in the order in which they will go. */
	readonly queue: Queued[] = [];
	/** The prompt subject that the person named, which no other may stand in for. */
	subject?: string;
	isUnread = false;
	/** The last turn went wrong, and the person has not looked since. */
	hasFailed = false;
	/** The cards of the call that last ended or stalled. */
	lastCards: readonly Card[] = [];
	readonly #open = new Set<ShownCall>();

	constructor(
		private readonly services: Services,
		readonly address: string,
	) {
		const name = safeLine(address.split('/')[0] ?? address, 60);
		this.title = safeLine(address);
		this.draft = new Draft(services, address, () =>
			[...this.cards.map(({draft}) => draft), ...this.queue].map(({text}) => text),
		);
		this.transcript = new Transcript(name, services.display, () => services.history?.reader(address));
		this.viewport = this.transcript.viewport;
		this.recall = new Recall(this.transcript, this.draft);
		this.controls = new AgentControls(services, {
			agent: () => this.#foundAgent(),
			name: () => services.conversationNames.nameOf(address),
			ensureName: () => this.#ensureName(),
		});
	}

	/** A stalled call is still listened to, but no longer holds up the next. */
	get isBusy(): boolean {
		return this.draft.sending !== undefined || [...this.#open].some(({call}) => !call.log.interruption);
	}

	/** Whether quitting would cut a reply off. */
	get needsConsole(): boolean {
		return this.isBusy && !(this.isListening && [...this.#open].every(({outlastsConsole}) => outlastsConsole));
	}

	get isListening(): boolean {
		return this.#open.size > 0;
	}

	/** How long the quietest open call has sent nothing but keep-alives. */
	get silentMs(): number {
		return Math.max(0, ...[...this.#open].map(({silentMs}) => silentMs));
	}

	get cannotStart(): boolean {
		return this.services.project?.sessionOf(this.address)?.problem !== undefined;
	}

	/** The questions that can be answered now. */
	get cards(): Card[] {
		return [...this.#open].flatMap(({cards}) => cards.filter(({question}) => question.isWaiting));
	}

	send(): void {
		// An agent of `run` is there even before the console has found it.
		if (!this.services.project?.isOwn(this.address)) this.#agent();
		this.submit(this.draft.take());
	}

	/** Sends a prompt now, or offers it to the running turn, or queues it. One that never joins the turn follows it. */
	submit(outgoing: Outgoing): void {
		const running = [...this.#open].find(({call}) => !call.log.interruption && !call.isCancelling)?.call;
		const isPlain = outgoing.files.length === 0 && !outgoing.controls;
		const isSteer = running && isPlain && this.controls.can('steer') && this.queue.every(each => each.isSteer);
		if (isSteer) running.steer(outgoing.text);
		if (this.isBusy) this.queue.push({...outgoing, isSteer, wasQueued: true});
		else this.#sendOrRestore(outgoing);
		this.viewport.follow();
	}

	/** Goes on with an earlier conversation, whose transcript comes as the reply to `text`. */
	async resume(name: string, text: string): Promise<void> {
		const {conversationNames} = this.services;
		const before = conversationNames.nameOf(this.address);
		const onRest = ({log}: Call): void => {
			if (log.verdict?.outcome !== 'complete') this.#rename(before);
		};

		this.#rename(name);
		this.transcript.isOver = false;
		this.viewport.follow();
		await this.start({text, files: [], controls: {resume: true}}, onRest).catch(error => {
			this.#rename(before);
			throw error;
		});
	}

	/** Resolves once the call is under way, and rejects if nothing was sent. `onRest` hears when it ends or stalls. */
	async start(outgoing: Queued, onRest: (call: Call) => void): Promise<ShownCall> {
		this.draft.sending = outgoing;
		try {
			const shown = await this.#send(outgoing);
			if (safe(outgoing.text) !== outgoing.text) this.recall.remember(shown.call.log.id, outgoing.text);
			this.#show(shown, onRest);
			return shown;
		} finally {
			this.draft.sending = undefined;
			this.services.changed();
		}
	}

	/** Carries on with a kept call of which history holds this much. Rejects if its stream no longer has it. */
	async takeUp(open: OpenCall, stored: StoredPart): Promise<void> {
		this.#show(await ShownCall.takeUp(this.services, open, stored), () => {});
	}

	fileLimit(): number {
		return fileLimit(this.services.bus.require(), this.#agent());
	}

	interrupt(): void {
		for (const {call} of this.#open) call.interrupt('The person pressed Ctrl+C.');
	}

	/** Unlike `interrupt`, it goes on listening however often it is called. */
	cancel(): void {
		for (const {call} of this.#open) void call.cancel('The person pressed Esc.');
	}

	stopListening(): void {
		for (const shown of this.#open) shown.leave();
	}

	/** Moves the last queued prompt back into the draft. */
	takeBack(): void {
		const outgoing = this.queue.pop();
		if (outgoing) this.draft.restore(outgoing);
	}

	/** Makes the next prompt the first of another conversation. The turns so far stay on screen. */
	startAnew(): void {
		this.#rename(undefined);
		this.transcript.isOver = !this.transcript.isEmpty;
		this.viewport.follow();
	}

	/** Forgets its turns, here and on disk. The agent must not go on from what the person can no longer read. */
	clear(): void {
		this.controls.forget();
		this.#rename(undefined);
		this.services.history?.clear(this.address);
		this.services.project?.purgeAll(this.address);
		this.transcript.clear();
	}

	async #send(outgoing: Queued): Promise<ShownCall> {
		const {services, address, transcript} = this;
		// A prompt must not run in a mode that the person has just asked to leave.
		await this.controls.pending?.done;
		const agent = await this.#foundAgent();
		const {wasQueued} = outgoing;
		if (!hasConversations(agent)) return ShownCall.send(services, agent, outgoing, {wasQueued});
		const kept = services.conversationNames.nameOf(address);
		const conversation = kept ?? newConversationName();
		const startsAnew = ((!kept || transcript.isOver) && !transcript.isEmpty) || undefined;
		const shown = await ShownCall.send(services, agent, outgoing, {conversation, startsAnew, wasQueued});
		transcript.isOver = false;
		if (!kept) this.#keepName(conversation);
		return shown;
	}

	#ensureName(): string {
		const kept = this.services.conversationNames.nameOf(this.address);
		const name = kept ?? newConversationName();
		if (!kept) this.#keepName(name);
		return name;
	}

	#keepName(name: string): void {
		try {
			this.services.conversationNames.keep(this.address, name);
		} catch (error) {
			this.services.notices.raise('conversation', `${this.title} will start anew after you quit. ${messageOf(error)}`);
		}
	}

	/** Moves to another conversation, or with no name to a new one. */
	#rename(name: string | undefined): void {
		if (name === undefined) this.services.conversationNames.forget(this.address);
		else this.#keepName(name);
		this.controls.reset();
	}

	async #foundAgent(): Promise<Agent> {
		await this.services.project?.whenFound(this.address);
		return this.#agent();
	}

	#agent(): Agent {
		return agentFor(this.services.bus.require().tracker, this, this.services.trusted);
	}

	#show(shown: ShownCall, onRest: (call: Call) => void): void {
		const {call} = shown;
		this.#open.add(shown);
		shown.showIn(this.transcript, event => {
			const {type} = event;
			if (type === 'state') this.controls.take(event.state);
			if (type === 'steer') this.#noteJoined(event.text);
			if (type === 'text' || type === 'file' || type === 'query') this.isUnread = true;
			if (type !== 'end' && type !== 'interruption') return;
			if (type === 'end') {
				this.#open.delete(shown);
				this.services.polling.expire(this.address);
			}

			if (!call.log.verdict) return;
			this.lastCards = shown.cards;
			this.#onRest(call);
			onRest(call);
		});
	}

	#noteJoined(text: string): void {
		const index = this.queue.findIndex(each => each.isSteer && each.text === text);
		if (index >= 0) this.queue.splice(index, 1);
		this.draft.save();
	}

	#sendOrRestore(outgoing: Queued): void {
		this.start(outgoing, ({isUnsent}) => isUnsent && this.draft.restore(outgoing)).then(
			() => this.draft.save(),
			(error: unknown) => {
				this.#returnQueue();
				this.draft.restore(outgoing);
				this.hasFailed = true;
				this.services.notices.fail(error);
			},
		);
	}

	// What was queued assumed a reply that went well. After anything else, the person decides again.
	#onRest({log: {verdict}}: Call): void {
		const isComplete = verdict?.outcome === 'complete';
		this.hasFailed = !isComplete && verdict?.outcome !== 'stopped listening' && verdict?.outcome !== 'cancelled';
		if (this.isBusy) return;
		const next = isComplete ? this.queue.shift() : undefined;
		// The others were offered to a turn that is over.
		for (const [index, each] of this.queue.entries()) this.queue[index] = {...each, isSteer: false};
		if (next) this.#sendOrRestore(next);
		else this.#returnQueue();
	}

	#returnQueue(): void {
		while (this.queue.length > 0) this.takeBack();
	}
}
