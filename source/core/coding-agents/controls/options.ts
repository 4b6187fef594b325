import type {AgentOption} from '../../../library/protocol/controls.js';
import {RequestRejectedError} from '../../../library/protocol/failure.js';
import {safeLine} from '../../text/safe.js';
import type {AgentUpdate} from '../agents/kind.js';
import type {AgentLaunch} from '../launcher.js';
import {chooseMode, describeMode, modesWithin, noMode, planMode} from '../modes.js';
import {configMethod, type Offer, type Offered, offeredBy, offeredIn} from './offer.js';

type Agent = {
	/** Sends a request about this session. */
	request(method: string, params: object): Promise<Offer | null>;
	/** It has gone to a mode that nobody chose. */
	onLoosened(mode: string): void;
};

/** One session's options. It sets them, follows the agent's own changes, and holds the agent to its mode. */
export class SessionOptions {
	/** The operator's mode, or else the one that asks. */
	startMode = noMode;
	/** The options as they were once the session had opened. */
	initial: readonly AgentOption[] = [];
	readonly #offered = new Map<string, Offered>();
	/** The IDs of those that have been set since. */
	readonly #chosen = new Set<string>();
	/** The modes that the session may be in. Empty until it has begun. */
	#allowedModes = new Set<string>();

	constructor(
		private readonly launch: AgentLaunch,
		private readonly agent: Agent,
	) {}

	/** The agent's own mode, which for some agents says nothing of planning. */
	get mode(): string {
		return this.#offered.get('mode')?.current ?? noMode;
	}

	get all(): AgentOption[] {
		return [...this.#offered.values()]
			.filter(option => option !== this.#planOption)
			.map(({id, name, current, values}) => (id === 'mode' ? this.#modeOption(name) : {id, name, current, values}));
	}

	/** The values that a new process would not have by itself. */
	get changed(): Record<string, string> {
		const isAsAtFirst = ({id, current}: AgentOption): boolean =>
			!this.#chosen.has(id) && (this.initial.find(each => each.id === id)?.current ?? current) === current;
		return Object.fromEntries(this.all.filter(each => !isAsAtFirst(each)).map(({id, current}) => [id, current]));
	}

	/** Takes what a session offers as it opens. Throws if that lacks the mode to start in. */
	take(offer: Offer, operatorsMode: string | undefined): void {
		for (const option of offeredBy(offer)) this.#offered.set(option.id, option);
		const modes = this.#offered.get('mode')?.values.map(({value}) => value) ?? [];
		this.startMode = chooseMode(modes, operatorsMode, this.launch.guarantee.askingModes);
	}

	async setStartMode(): Promise<void> {
		if (this.startMode !== noMode) await this.#setMode(this.startMode);
	}

	/** The session has opened. From now on, the agent is held to its mode. */
	begin(): void {
		this.initial = this.all;
		if (this.startMode !== noMode) this.#allowedModes = this.#within(this.startMode);
	}

	/** Throws unless the agent takes the value. Whether it is allowed is for the caller to check. */
	async set(id: string, value: string): Promise<void> {
		await (id === 'mode' ? this.#setMode(value) : this.#send(id, value));
		this.#chosen.add(id);
	}

	/** A person has allowed all edits, which some agents carry out by changing their mode. */
	allowEditingMode(): void {
		const {editingMode} = this.launch.kind;
		if (editingMode) this.#allowedModes.add(editingMode);
	}

	/** False if the update is about something else. */
	follow(update: AgentUpdate): boolean {
		if (update.sessionUpdate === 'config_option_update') this.#replace(offeredIn(update.configOptions));
		else if (update.sessionUpdate === 'current_mode_update') this.#become('mode', update.currentModeId);
		else return false;
		return true;
	}

	get #planOption(): Offered | undefined {
		return this.#offered.get(this.launch.kind.controls?.planOption?.id ?? '');
	}

	#modeOption(name: string): AgentOption {
		const values = this.#offered.get('mode')?.values.map(value => describeMode(value, this.launch)) ?? [];
		const plan = this.#planOption;
		if (!plan) return {id: 'mode', name, current: this.mode, values};
		// Such planning is only advice to the model, so it is no tighter than the mode under it.
		const under = values.find(({value}) => value === this.startMode);
		const level = under?.level === 'asks' ? 'plan' : under?.level;
		const planning = {value: planMode, name: 'Plan', description: 'Plan before making changes', level} as const;
		const isPlanning = plan.current === planMode && this.mode === this.startMode;
		return {id: 'mode', name, current: isPlanning ? planMode : this.mode, values: [...values, planning]};
	}

	async #setMode(wanted: string): Promise<void> {
		const planOption = this.#planOption && this.launch.kind.controls?.planOption;
		const mode = planOption && wanted === planMode ? this.startMode : wanted;
		// Until the agent has answered, it may be in the old mode or the new.
		if (this.#allowedModes.size > 0) this.#allowedModes.add(mode);
		try {
			await this.#send('mode', mode);
		} catch (error) {
			if (this.mode !== mode) this.#allowedModes.delete(mode);
			throw error;
		}

		if (this.#allowedModes.size > 0) this.#allowedModes = this.#within(mode);
		const planning = wanted === planMode ? planMode : planOption?.off;
		if (planOption && planning && this.#planOption?.current !== planning) await this.#send(planOption.id, planning);
	}

	#within(mode: string): Set<string> {
		return new Set(modesWithin(mode, this.launch, this.startMode));
	}

	async #send(id: string, value: string): Promise<void> {
		const before = this.#offered.get(id);
		if (!before) throw new RequestRejectedError(500, `the agent no longer has the option ${id}`);
		const reply = await this.agent.request(before.method, before.paramsFor(value));
		if (before.method === configMethod) this.#replace(offeredIn(reply?.configOptions));
		// The older requests confirm by not failing, unless an update has said otherwise meanwhile.
		else if (this.#offered.get(id) === before) this.#become(id, value);
		if (this.#offered.get(id)?.current === value) return;
		throw new RequestRejectedError(500, `the agent did not take the ${safeLine(`${id} ${value}`, 100)}`);
	}

	/** One option may take another away, as a model does an effort. */
	#replace(options: readonly Offered[]): void {
		for (const {id, method} of this.#offered.values())
			if (method === configMethod && id !== 'mode') this.#offered.delete(id);
		for (const option of options) this.#offered.set(option.id, option);
		this.#guard(this.mode);
	}

	#become(id: string, current: string): void {
		const option = this.#offered.get(id);
		if (option) this.#offered.set(id, {...option, current});
		if (id === 'mode') this.#guard(current);
	}

	#guard(mode: string): void {
		if (this.#allowedModes.size > 0 && !this.#allowedModes.has(mode)) this.agent.onLoosened(mode);
	}
}
