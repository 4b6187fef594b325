import type {Editor} from '../../tui/editor/editor.js';
import type {Viewport} from '../../tui/viewport.js';
import type {Review} from '../review/review.js';
import type {Card} from './card.js';
import {Conversation} from './conversation.js';
import type {Fleet} from './fleet.js';
import type {FleetRow} from './fleet-row.js';
import type {InboxList} from './inbox-list.js';
import type {Overlay, OverlayPage} from './overlay.js';
import {RequestThread} from './request-thread.js';
import type {Thread} from './thread.js';

export type Pane = 'fleet' | 'inbox' | 'transcript' | 'composer';

/** The part of the screen that takes the next key. */
export type Scope = Pane | 'card' | Overlay['type'];

/** Something that waits for the person. */
export type Waiting = {readonly thread: Thread; readonly card?: Card; readonly since: number};

/**
 * Where the person is. Only their own keys and clicks change it, and nothing that arrives, except as the console opens
 * and while they answer a reply's questions: see `Opening` and `Answering`.
 */
export class Focus {
	pane: Pane = 'fleet';
	/** What the chat pane shows. */
	thread?: Thread;
	/** The question whose draft the composer shows, in place of the conversation's. */
	card?: Card;
	overlay?: Overlay;
	/** The chat alone, without borders, for selecting text. */
	isChatOnly = false;
	/** The fleet takes the whole width, as a table, whenever it has the focus. */
	hasOverview = false;
	/** Whether Ctrl+O brought the person to what is shown. */
	hasOpenedToAnswer = false;
	#wasFollowing = false;

	constructor(
		private readonly fleet: Fleet,
		private readonly inbox: InboxList,
	) {}

	get scope(): Scope {
		return this.overlay?.type ?? (this.card && this.pane === 'composer' ? 'card' : this.pane);
	}

	/** The page that fills the screen, even while a question about it is asked. */
	get page(): OverlayPage | undefined {
		const {overlay} = this;
		return overlay?.type === 'page' ? overlay : overlay?.over;
	}

	/** What the keys scroll and search. */
	get viewport(): Viewport | undefined {
		return (this.page ?? this.thread)?.viewport;
	}

	/** Closes the overlay, and goes back to the page under it, if there is one. */
	closeOverlay(): void {
		this.overlay = this.overlay?.over;
	}

	get isInOverview(): boolean {
		return this.hasOverview && this.pane === 'fleet';
	}

	get isInChat(): boolean {
		return this.pane === 'composer' || this.pane === 'transcript';
	}

	get draft(): Editor | undefined {
		return this.card?.draft ?? this.thread?.draft;
	}

	/** The editor that typing goes to, if any. */
	get editor(): Editor | undefined {
		if (this.overlay) return 'editor' in this.overlay ? this.overlay.editor : undefined;
		return this.pane === 'composer' ? this.draft : undefined;
	}

	get conversation(): Conversation | undefined {
		return this.thread instanceof Conversation ? this.thread : undefined;
	}

	/** The conversation's row in the fleet. */
	get row(): FleetRow | undefined {
		return this.conversation && this.fleet.find(this.conversation.address);
	}

	get requestThread(): RequestThread | undefined {
		return this.thread instanceof RequestThread ? this.thread : undefined;
	}

	/** What the person has opened in order to approve it: a gated request, an agent's question, or a diff. */
	get review(): Review | undefined {
		if (this.page) return this.page.diff;
		if (!this.isInChat) return undefined;
		return this.requestThread?.isReviewed ? this.requestThread.review : this.card?.part.review;
	}

	/** Goes to a list, and shows what is selected there. */
	toList(pane: 'fleet' | 'inbox'): void {
		const {fleet, inbox} = this;
		this.pane = pane;
		this.isChatOnly = false;
		if (pane === 'inbox') inbox.selection.move(inbox.entries, inbox.selection.item ? 0 : 1);
		this.#show(pane === 'inbox' ? inbox.selection.item : fleet.selected && fleet.conversationOf(fleet.selected));
	}

	/** Leaves the chat for the list that its thread belongs to. */
	back(): void {
		this.toList(this.inbox.has(this.thread) ? 'inbox' : 'fleet');
	}

	open(thread: Thread, card?: Card): void {
		this.#show(thread);
		this.pane = 'composer';
		if (thread instanceof Conversation) this.fleet.select(this.fleet.row(thread.address));
		if (this.inbox.has(thread)) this.inbox.selection.select(this.inbox.entries, thread);
		if (!card) return;
		this.card = card;
		card.part.isOpen = true;
		this.#wasFollowing = thread.viewport.isFollowing;
		thread.transcript?.reveal(card.part);
	}

	closeCard(): void {
		const {card, thread} = this;
		if (!card) return;
		this.card = undefined;
		card.part.isOpen = false;
		if (this.#wasFollowing) thread?.viewport.follow();
		const text = card.release();
		if (text !== '') thread?.draft.restore({text});
	}

	#show(thread: Thread | undefined): void {
		this.closeCard();
		if (this.thread && thread !== this.thread) this.thread.viewport.needle = '';
		this.thread = thread;
		this.hasOpenedToAnswer = false;
		thread?.transcript?.open();
	}
}
