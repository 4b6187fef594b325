import type {OpeningRecord} from '../../core/calls/events.js';
import {StoredPart} from '../../core/calls/stored-part.js';
import type {OpenCall} from '../../core/history/open-calls.js';
import type {StoredStart} from '../../core/kept/list.js';
import {isKeeping} from '../../core/kept/setting.js';
import {safe} from '../../core/text/safe.js';
import {isConversationName} from '../../library/protocol/conversation.js';
import {Failure, messageOf} from '../../library/protocol/failure.js';
import type {Fleet} from './fleet.js';
import type {Services} from './services.js';

const lookMs = 2000;

const isOutOfReach = (error: unknown): boolean =>
	error instanceof Failure && error.kind === 'unreachable' && error.reason !== 'no responders';

/**
 * Takes up the kept calls that this console did not send: those that earlier consoles left open, and those that only
 * the stream knows of, as from another machine. While another console here has a call open, its transcript follows
 * what that console writes to history.
 */
export class EarlierCalls {
	readonly #elsewhere: Map<string, OpenCall>;
	/** The calls that are ours now, and not yet read from their stream. */
	readonly #due = new Map<string, OpenCall | StoredStart>();
	readonly #underWay = new Set<string>();
	#isSearchDue: boolean;
	#lookAt = 0;

	constructor(
		private readonly services: Services,
		private readonly fleet: Fleet,
	) {
		const {history, bus} = services;
		this.#elsewhere = new Map(history?.callsElsewhere().map(call => [call.id, call]));
		for (const call of history?.takeOpenCalls(id => !this.#elsewhere.has(id)) ?? []) this.#due.set(call.id, call);
		this.#isSearchDue = isKeeping(bus.settings);
	}

	/** The addresses with which a call is still to be taken up. */
	get addresses(): string[] {
		return [...this.#due.values()].map(({address}) => address);
	}

	/** Why a turn that history has no ending for may still get one. */
	whyOpen(id: string): 'open in another console' | 'catching up' | undefined {
		if (this.#elsewhere.has(id)) return 'open in another console';
		return this.#due.has(id) ? 'catching up' : undefined;
	}

	/** Looks in the stream now, since somebody else may have sent a prompt. */
	searchAgain(): void {
		this.#isSearchDue = true;
		this.#lookAt = 0;
		this.look(performance.now());
	}

	/** Call it often. It does nothing while disconnected, and nothing at all once every call is settled. */
	look(now: number): void {
		const {history, bus} = this.services;
		const isSettled = this.#due.size + this.#elsewhere.size === 0 && !this.#isSearchDue;
		if (!history || !bus.isUp || now < this.#lookAt || isSettled) return;
		this.#lookAt = now + lookMs;
		const stillElsewhere = new Set(history.callsElsewhere().map(({id}) => id));
		const taken = history.takeOpenCalls(id => this.#elsewhere.has(id) && !stillElsewhere.has(id));
		for (const call of taken) this.#due.set(call.id, call);
		for (const {id, address} of this.#elsewhere.values()) {
			if (!stillElsewhere.has(id)) this.#elsewhere.delete(id);
			this.fleet.conversationAt(address).transcript.refresh(id);
		}

		for (const call of this.#due.values()) void this.#takeUp(call);
		if (this.#isSearchDue) void this.#search();
		this.services.changed();
	}

	async #search(): Promise<void> {
		const {history, bus} = this.services;
		this.#isSearchDue = false;
		try {
			const {findUnfinished} = await import('../../core/kept/unfinished.js');
			const {nc, tracker, discovered} = bus.require();
			const found = await findUnfinished(nc, bus.settings);
			if (!bus.settings.isPrivate) await discovered;
			const elsewhere = new Set(history?.callsElsewhere().map(({id}) => id));
			// On a shared bus, a call whose agent has died stays open until it ages out.
			for (const call of found.filter(({address}) => bus.settings.isPrivate || tracker.at(address).length > 0)) {
				const {transcript, draft} = this.fleet.conversationAt(call.address);
				const isShown = transcript.list.pages.some(({turn, view}) => turn === call.id && view?.live);
				// A prompt that is on its way from here may be this very one.
				if (draft.sending) this.#isSearchDue = true;
				else if (!isShown && !elsewhere.has(call.id) && !this.#due.has(call.id)) await this.#takeUp(call);
			}
		} catch (error) {
			// If the stream is gone, the next prompt says so.
			this.#isSearchDue ||= isOutOfReach(error);
		}
	}

	async #takeUp(call: OpenCall | StoredStart): Promise<void> {
		if (this.#underWay.has(call.id)) return;
		const {history, notices} = this.services;
		const conversation = this.fleet.conversationAt(call.address);
		const {transcript, title} = conversation;
		this.#due.set(call.id, call);
		this.#underWay.add(call.id);
		try {
			while (!transcript.list.pages.some(({turn}) => turn === call.id) && transcript.findOlder());
			const stored = transcript.list.storedPart(call.id) ?? ('record' in call ? this.#begin(call) : undefined);
			if (!stored || stored.hasEnded) history?.forgetOpenCall(call.id);
			else {
				if ('record' in call) history?.noteOpenCall(call, {isKept: true});
				await conversation.takeUp(call, stored);
			}

			notices.resolve('kept later');
		} catch (error) {
			const mayPass = isOutOfReach(error);
			const problem = `cannot be completed${mayPass ? ' yet' : ''}. ${messageOf(error)}`;
			notices.raise(mayPass ? 'kept later' : 'kept', `A reply from ${title} ${problem}`);
			if (mayPass) return;
			if (error instanceof Failure) history?.forgetOpenCall(call.id);
		} finally {
			this.#underWay.delete(call.id);
		}

		this.#due.delete(call.id);
		if (!conversation.isListening) transcript.refresh(call.id);
		this.services.changed();
	}

	/** Starts a turn in history for a call that was sent from somewhere else. The next prompt joins its conversation. */
	#begin({id, address, time, record}: StoredStart): StoredPart {
		const {history, conversationNames} = this.services;
		const {prompt, gist, conversation} = record;
		const isAnother = isConversationName(conversation) && conversation !== conversationNames.nameOf(address);
		const opening: OpeningRecord = {
			type: 'prompt',
			text: safe(prompt ?? gist),
			files: [],
			turn: id,
			at: time.getTime(),
			...(prompt === undefined && {altered: true}),
			...(isAnother && !this.fleet.conversationAt(address).transcript.isEmpty && {startsAnew: true}),
		};
		if (isAnother) conversationNames.keep(address, conversation);
		history?.append(address, opening);
		return new StoredPart(opening);
	}
}
