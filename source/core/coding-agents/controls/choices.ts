import type {ResponseStream} from '../../../library/host/response-stream.js';
import type {AgentOption, OptionValue} from '../../../library/protocol/controls.js';
import {messageOf, RequestRejectedError} from '../../../library/protocol/failure.js';
import {safeLine} from '../../text/safe.js';
import type {AgentKind} from '../agents/kind.js';
import {planMode} from '../modes.js';
import type {Session} from '../session.js';
import {allowedOptions, valueFor} from './allowed.js';
import type {Filing, Notes} from './notes.js';

type Values = Readonly<Record<string, string>>;

type Settings = {
	readonly notes: Notes;
	/** Whether the sender is the person who runs the agent. Only then is anything remembered for the project. */
	readonly isOwner: boolean;
	/** The mode that was named at the start, which counts for more than a remembered one. */
	readonly mode?: string;
};

const remembered = ['mode', 'model', 'effort'];

/** A model decides which other options there are. The mode comes last, so that a refusal leaves it as it was. */
const inOrder = (values: Values): [string, string][] => {
	const rank = (id: string): number => Number(id === 'mode') - Number(id === 'model');
	return Object.entries(values).sort(([a], [b]) => rank(a) - rank(b));
};

/** What senders have chosen for their conversations. An agent forgets that with its process, so we set it again. */
export class Choices {
	/** For each session that has had its conversation's choices, the last change. Changes go one at a time. */
	readonly #changes = new WeakMap<Session, Promise<unknown>>();
	/** The conversations whose mode has been chosen since the start, which counts for more than one named then. */
	readonly #withChosenMode = new Set<string>();

	constructor(private readonly settings: Settings) {}

	/** What a conversation's next prompt will get. `session` is its own if `isOwn`, and else only an example. */
	optionsOf(filing: Filing | undefined, session: Session, isOwn: boolean): AgentOption[] {
		if (isOwn && this.#changes.has(session)) return this.#allowed(session);
		const wanted = this.#wanted(filing);
		const {initial} = session.options;
		// The example's effort is that of its own model. Another model may have a different one, or none.
		const isOtherModel = initial.some(({id, current}) => id === 'model' && (wanted.model ?? current) !== current);
		const known = initial.filter(({id}) => id !== 'effort' || !isOtherModel || 'effort' in wanted);
		return this.#allowed(session, known).map(option => {
			const value = option.values.find(each => each.value === wanted[option.id] && !each.confirm);
			return value ? {...option, current: value.value} : option;
		});
	}

	/** What a conversation should start with, as far as that can be told without the agent. */
	expected(filing: Filing | undefined, {controls}: AgentKind): Record<string, OptionValue> {
		const {mode, ...others} = this.#wanted(filing);
		const values = Object.fromEntries(Object.entries(others).map(([id, value]) => [id, {value, name: value}]));
		const isRestored = (value: string): boolean =>
			value === planMode || value === this.settings.mode || this.settings.notes.preferences().confirmed.includes(value);
		if (mode === undefined || !isRestored(mode)) return values;
		const level = mode === planMode ? 'plan' : controls?.looseModes?.[mode]?.level;
		return {...values, mode: {value: mode, name: mode, level}};
	}

	/**
	 * Gives a new session its conversation's choices, and then sets what the request asks for. Resolves with why any
	 * earlier choice no longer holds. Rejects if what is asked for cannot be set.
	 */
	apply(session: Session, filing: Filing | undefined, {controls}: ResponseStream): Promise<string[]> {
		const last = this.#changes.get(session);
		const change = async (): Promise<string[]> => {
			const problems = last ? [] : await this.#restore(session, filing);
			if (controls.set) await this.#set(session, controls.set, controls.confirmed === true);
			if (filing && controls.set?.mode && this.settings.isOwner) this.#withChosenMode.add(filing.id);
			return problems;
		};

		const changed = last ? last.then(change, change) : change();
		this.#changes.set(session, changed);
		return changed;
	}

	#allowed(session: Session, options: readonly AgentOption[] = session.options.all): AgentOption[] {
		const {isOwner, notes} = this.settings;
		return allowedOptions(options, session, {isOwner, confirmed: isOwner ? notes.preferences().confirmed : []});
	}

	#wanted(filing: Filing | undefined): Values {
		const {notes, isOwner, mode} = this.settings;
		const stored = {...(isOwner && notes.preferences().options), ...(filing && notes.noteOf(filing)?.options)};
		return isOwner && mode && !(filing && this.#withChosenMode.has(filing.id)) ? {...stored, mode} : stored;
	}

	async #restore(session: Session, filing: Filing | undefined): Promise<string[]> {
		const problems: string[] = [];
		for (const [id, value] of inOrder(this.#wanted(filing))) {
			try {
				const options = this.#allowed(session);
				if (!options.some(option => option.id === id)) continue;
				if (valueFor(options, id, value).confirm) throw new Error('It must be chosen again each time');
				await session.options.set(id, value);
			} catch (error) {
				const why =
					error instanceof RequestRejectedError && error.code === 400 ? 'It is not on offer' : messageOf(error);
				problems.push(safeLine(`The ${id} is no longer ${value}. ${why}.`, 500));
			}
		}

		return problems;
	}

	async #set(session: Session, values: Values, isConfirmed: boolean): Promise<void> {
		const before = session.options.all;
		const done: string[] = [];
		try {
			for (const [id, value] of inOrder(values)) {
				const {confirm, description = ''} = valueFor(this.#allowed(session), id, value);
				const problem = `the mode ${safeLine(value)} must be confirmed, which /mode does. ${description}`;
				if (confirm && !isConfirmed) throw new RequestRejectedError(400, problem, {error: 'not_confirmed'});
				await session.options.set(id, value);
				done.push(id);
			}
		} catch (error) {
			for (const {id, current} of before) if (done.includes(id)) await session.options.set(id, current).catch(() => {});
			throw error;
		}

		if (this.settings.isOwner) this.#remember(session, values);
	}

	#remember(session: Session, values: Values): void {
		const {notes} = this.settings;
		const {options, confirmed} = notes.preferences();
		const level = values.mode && valueFor(session.options.all, 'mode', values.mode).level;
		const kept = Object.entries(values).filter(
			([id]) => remembered.includes(id) && (id !== 'mode' || level !== 'unguarded'),
		);
		const agreed = values.mode && (level === 'edits' || level === 'sandboxed') ? [values.mode] : [];
		notes.keepPreferences({
			options: {...options, ...Object.fromEntries(kept)},
			confirmed: [...new Set([...confirmed, ...agreed])],
		});
	}
}
