import type {OpenCall} from '../../core/history/open-calls.js';
import type {Conversation} from './conversation.js';
import type {Services} from './services.js';

const lookMs = 2000;

/**
 * The calls that other consoles had open when this one started. One whose console has gone, or goes later, is taken up
 * if it is kept. Until then its transcript follows what that console writes to history.
 */
export class EarlierCalls {
	readonly #elsewhere: Map<string, OpenCall>;
	/** Calls that are ours now, and whose stream could not be reached yet. Unset before the first look. */
	#due?: OpenCall[];
	#lookAt = 0;

	constructor(
		private readonly services: Services,
		private readonly conversationOf: (address: string) => Conversation,
	) {
		this.#elsewhere = new Map(services.history?.callsElsewhere().map(call => [call.id, call]));
	}

	isOpenElsewhere(id: string): boolean {
		return this.#elsewhere.has(id);
	}

	/** Call it often. It does nothing while disconnected, and nothing at all once every call is settled. */
	look(now: number): void {
		const {history, bus} = this.services;
		if (!history || !bus.isUp || now < this.#lookAt || (this.#due?.length === 0 && this.#elsewhere.size === 0)) return;
		this.#lookAt = now + lookMs;
		const stillElsewhere = new Set(history.callsElsewhere().map(({id}) => id));
		const isFirstLook = this.#due === undefined;
		const taken = history.takeOpenCalls(id => isFirstLook || (this.#elsewhere.has(id) && !stillElsewhere.has(id)));
		for (const {id, address} of this.#elsewhere.values()) {
			if (!stillElsewhere.has(id)) this.#elsewhere.delete(id);
			this.conversationOf(address).transcript.refresh(id);
		}

		this.#due ??= [];
		for (const call of [...this.#due.splice(0), ...taken]) void this.#takeUp(call);
		this.services.changed();
	}

	async #takeUp(call: OpenCall): Promise<void> {
		const isSettled = await this.conversationOf(call.address).takeUp(call);
		if (!isSettled) this.#due?.push(call);
	}
}
