import {hasControls, requestControls} from '../../core/calls/controls.js';
import type {Agent} from '../../library/protocol/agent.js';
import type {AgentOption, Controls, ConversationState, OptionValue, Update} from '../../library/protocol/controls.js';
import {AgentError, Failure} from '../../library/protocol/failure.js';
import type {Services} from './services.js';

type Request = Controls & Required<Pick<Controls, 'request'>>;

/** The conversation that the controls belong to. */
type Place = {
	/** Rejects if it is not on the bus. */
	agent(): Promise<Agent>;
	/** Missing until a prompt or an option has started one. */
	name(): string | undefined;
	/** Starts a conversation if there is none. */
	ensureName(): string;
};

export const currentOf = ({current, values}: AgentOption): OptionValue =>
	values.find(({value}) => value === current) ?? {value: current, name: current};

/** What a coding agent's host has said of a conversation, and the way to change it. Its text is not yet inert. */
export class AgentControls {
	state: Partial<ConversationState> = {};
	/** The last change that was asked for, until the host has answered. */
	pending?: {readonly id: string; readonly value: string; readonly done: Promise<void>};
	#asked?: {readonly at: number; readonly instanceId: string; readonly acts: number};
	#refreshing?: Promise<unknown>;
	/** Counts the conversations, so that an answer about an earlier one is dropped. */
	#generation = 0;

	constructor(
		private readonly services: Services,
		private readonly place: Place,
	) {}

	/** Whether the agent may well have commands that it has not yet listed. */
	get isAwaited(): boolean {
		const isExpected = this.#refreshing !== undefined || (this.services.project !== undefined && !this.#asked);
		return isExpected && !this.state.commands;
	}

	/** Whether the host has said what the agent will start with, and is now waiting for it. */
	get isStarting(): boolean {
		return this.#refreshing !== undefined && this.state.expected !== undefined && !this.state.options;
	}

	option(id: string): AgentOption | undefined {
		return this.state.options?.find(option => option.id === id);
	}

	can(ability: 'steer' | 'list' | 'release'): boolean {
		return this.state.can?.includes(ability) === true;
	}

	take(news: Partial<ConversationState>): void {
		this.state = {...this.state, ...news};
		this.services.changed();
	}

	/** Has the host drop its note of this conversation, whose title has the person's words in it. */
	forget(): void {
		if (this.state.options) this.request({request: 'forget'}, this.place.name()).catch(() => {});
	}

	/** Another conversation begins, which may have other options. */
	reset(): void {
		const {agent, commands, can} = this.state;
		this.state = {agent, commands, can};
		this.#generation++;
		[this.#asked, this.#refreshing] = [undefined, undefined];
	}

	/**
	 * Asks for the state of an instance that is new to us. A host tells of changes only during a reply, so it also asks
	 * again now and then, if the person has done something since by the count in `acts`, or has the palette open:
	 * an agent may list its commands some time after it has started.
	 */
	keepFresh(agent: Agent, acts: number, {isInPalette}: {isInPalette: boolean}): void {
		const last = this.#asked;
		const at = performance.now();
		const isIdle = last?.acts === acts && !isInPalette;
		const maxAgeMs = isInPalette ? 1000 : 10_000;
		const isFresh = last?.instanceId === agent.instanceId && (isIdle || at - last.at < maxAgeMs);
		if (isFresh || !hasControls(agent)) return;
		this.#asked = {at, instanceId: agent.instanceId, acts};
		// A prompt or a command would meet the same failure, and says it then.
		this.refresh().catch(() => {});
	}

	refresh(): Promise<unknown> {
		this.#refreshing ??= this.request({request: 'state'}).finally(() => {
			this.#refreshing = undefined;
		});
		return this.#refreshing;
	}

	/** Has the host give the agent this conversation's choices now. Until then, it cannot know what the model offers. */
	apply(): Promise<unknown> {
		return this.request({request: 'state', set: {}}, this.place.ensureName());
	}

	/** Changes go one at a time, in the order in which they were asked for. */
	set(id: string, value: string, {confirmed = false} = {}): Promise<void> {
		const name = this.place.ensureName();
		const send = async (): Promise<void> => {
			try {
				await this.request({request: 'state', set: {[id]: value}, confirmed}, name);
			} finally {
				if (this.pending?.done === done) this.pending = undefined;
			}
		};

		const done: Promise<void> = (this.pending?.done ?? Promise.resolve()).then(send, send);
		this.pending = {id, value, done};
		return done;
	}

	async request(controls: Request, name?: string): Promise<Update[]> {
		const generation = this.#generation;
		const agent = await this.place.agent();
		const {nc} = this.services.bus.require();
		const onUpdate = (update: Update): void => {
			if (update.kind === 'state' && generation === this.#generation) this.take(update);
		};

		return requestControls(nc, agent, name ?? this.place.name(), controls, onUpdate).catch(error => {
			if (!(error instanceof AgentError)) throw error;
			throw new Failure(
				'agent',
				`${error.description.replace(/^./, first => first.toUpperCase()).replace(/\.?$/, '.')}`,
			);
		});
	}
}
