import {Failure} from '../../library/protocol/failure.js';
import type {Input} from '../../tui/terminal/input.js';
import type {App} from '../state/app.js';
import {type Action, type Context, guardEnter, type Memo, type Shell, writing} from './action.js';
import {shortKeyName} from './key-names.js';
import {click, type Spot, turnWheel} from './mouse.js';
import {perform, releaseProse} from './palette.js';
import {actions, actionsUnderRun} from './table.js';

export type Hint = {readonly key: string; readonly label: string};

/** A key goes to the first action that is bound to it here and applies. */
function actionFor(context: Context): Action | undefined {
	const {app, actions, key = ''} = context;
	const {scope} = app.focus;
	const isBound = ({bindings}: Action) =>
		bindings?.some(({scopes, keys}) => keys.includes(key) && scopes.includes(scope));
	return actions.find(each => isBound(each) && (each.applies?.(context) ?? true));
}

/** The one place where input becomes action. */
export class Router {
	#memo: Memo = {};

	constructor(
		private readonly app: App,
		private readonly shell: Shell,
	) {}

	get context(): Context {
		const {app, shell} = this;
		return {app, shell, actions: app.project ? actionsUnderRun : actions, before: this.#memo, after: {}};
	}

	/** What the footer offers: the actions that have a hint and would work now. */
	get hints(): Hint[] {
		const {context} = this;
		return context.actions.flatMap(action => {
			const {hint: label, bindings: [binding] = []} = action;
			const key = binding?.scopes.includes(this.app.focus.scope) ? binding.keys[0] : undefined;
			const isOffered = key && label && actionFor({...context, key}) === action && !action.unavailable?.(context);
			return isOffered && (action.isHinted?.(context) ?? true) ? {key: shortKeyName(key), label} : [];
		});
	}

	handle(input: Input, locate: (x: number, y: number) => Spot | undefined): void {
		const {app, context} = this;
		const {thread} = app.focus;
		app.acts++;
		app.notices.current = undefined;
		// Another key ends the repeats of a held one, but the mouse does not.
		if (input.type === 'mouse') context.after.enterHeldUntil = context.before.enterHeldUntil;
		try {
			app.answering.around('text' in input && input.text !== undefined, () => {
				if (input.type === 'key') this.#onKey({...context, key: input.name}, input);
				else if (input.type === 'paste') this.#onPaste(context, input.text);
				else if (input.action === 'click') click(app, locate(input.x, input.y));
				else turnWheel(app, input.action === 'wheel-up' ? -1 : 1, locate(input.x, input.y));
			});
		} catch (error) {
			if (!(error instanceof Failure)) throw error;
			app.notices.fail(error);
		}

		this.#memo = context.after;
		thread?.draft.save();
		app.opening.followPerson();
		// Otherwise the list would come back for an @ that was pasted, and take the Enter that should send it.
		if (app.project?.mention.isOpen === false) app.project.mention.close();
	}

	/** Takes the next Enter for the repeat of a key that is held down. */
	distrustEnter(): void {
		guardEnter({...this.context, after: this.#memo});
	}

	#onKey(context: Context, {name, text}: Input & {type: 'key'}): void {
		const {focus} = this.app;
		// An Enter that opens or closes something may lead to a draft, which its repeat must not send.
		if (name === 'enter' && !writing.includes(focus.scope)) guardEnter(context);
		const action = actionFor(context);
		if (action) {
			context.after.wasEscape = name === 'escape';
			perform(context, action);
			return;
		}

		if (text === undefined) focus.editor?.handleKey(name);
		else {
			this.#resumeTyping();
			focus.editor?.insert(text);
			releaseProse(context);
		}

		this.#onEdit();
	}

	/** A paste is only ever text: it sends nothing and triggers no key. */
	#onPaste(context: Context, text: string): void {
		this.#resumeTyping();
		const {editor, overlay} = this.app.focus;
		if (!editor) throw new Failure('invalid', 'There is no text field here to paste into. Open a conversation first.');
		const isSearch = overlay?.type === 'field' && !overlay.sigil;
		editor.paste(isSearch ? text.replace(/\s+/g, ' ').trim().slice(0, 500) : text);
		releaseProse(context);
		this.#onEdit();
	}

	/** A `?` that opened the help from an empty draft may have been the start of a sentence. */
	#resumeTyping(): void {
		const {focus} = this.app;
		if (focus.overlay?.type !== 'page' || focus.overlay.typed === undefined) return;
		focus.draft?.insert(focus.overlay.typed);
		focus.overlay = undefined;
	}

	#onEdit(): void {
		const {overlay} = this.app.focus;
		if (overlay?.type === 'field') overlay.onChange?.(overlay.editor.text);
		if (overlay?.type === 'picker' && overlay.editor) overlay.index = 0;
		if (overlay?.type === 'palette') Object.assign(overlay, {index: 0, completions: []});
	}
}
