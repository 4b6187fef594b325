import type {ConnectOptions} from '../../library/connection/options.js';
import type {Settings} from '../../library/connection/settings.js';
import type {App} from '../state/app.js';
import type {Scope} from '../state/focus.js';
import type {Effect} from '../state/overlay.js';

/** What an action can ask of the terminal. */
export type Shell = {
	hasMouse: boolean;
	copy(text: string): void;
	editExternally(text: string): Promise<string>;
	/** Lends the terminal to another program. */
	handOver<T>(work: () => Promise<T>): Promise<T>;
	redraw(): void;
	suspend(): void;
	quit(): void;
	/** What the console was started with. Missing if it must stay on its bus. */
	readonly connect?: ConnectOptions;
	/** Leaves this bus as quitting does, and starts afresh on another. */
	moveTo(settings: Settings): void;
};

/** What one key leaves for the next, and which any other key takes away. */
export type Memo = {
	/** Enter was refused because a question waits, so Ctrl+O would bring the draft along. */
	offersDraft?: boolean;
	/** Until this time, an Enter is the last one still held down, and must not send. */
	enterHeldUntil?: number;
	/** Esc closed something, so a second one may be a slip, and must not stop a reply. */
	wasEscape?: boolean;
};

export type Context = {
	readonly app: App;
	readonly shell: Shell;
	readonly actions: readonly Action[];
	/** The key that is being routed, if any. */
	readonly key?: string;
	/** What the previous key's action left for this one. */
	readonly before: Memo;
	/** What this action leaves for the next key. */
	readonly after: Memo;
};

export type Binding = {readonly scopes: readonly Scope[]; readonly keys: readonly string[]};

/** One thing that a person can do. Key routing, the footer, the help, the palette and the manual all read these. */
export type Action = {
	readonly description: string;
	readonly bindings?: readonly Binding[];
	/** The help lists it with the review's keys, and not under the panes of its bindings. */
	readonly isForReview?: boolean;
	/** Its name in the palette. */
	readonly command?: string;
	/** Other names that reach it, unless an earlier action has one. */
	readonly aliases?: readonly string[];
	/** Whether any words may follow its name, although it runs without. */
	readonly takesAnything?: boolean;
	/** `<required>` or `[optional]`. Tab completes one that is called a path or a folder. */
	readonly argument?: string;
	/** Its word in the footer, in the scopes of its first binding. */
	readonly hint?: string;
	/** When false, the footer leaves it out although it works. */
	isHinted?(context: Context): boolean;
	/** When false, its key goes on to the next action or to the text. */
	applies?(context: Context): boolean;
	/** Why it cannot be done now. */
	unavailable?(context: Context): string | undefined | false;
	/** A `Failure` that it throws is shown to the person. */
	run(context: Context, argument: string): Effect;
};

export const on = (scopes: Scope | readonly Scope[], ...keys: string[]): Binding => ({scopes: [scopes].flat(), keys});

export const lists: readonly Scope[] = ['fleet', 'inbox'];
/** The scopes in which a letter key is a command. */
export const browsing: readonly Scope[] = [...lists, 'transcript'];
/** The scopes in which a letter key types text. */
export const writing: readonly Scope[] = ['composer', 'card'];
export const panes: readonly Scope[] = [...browsing, ...writing];
export const overlays: readonly Scope[] = ['page', 'palette', 'picker', 'field', 'confirm', 'no question'];
export const anywhere: readonly Scope[] = [...panes, ...overlays];

export const needsThread = ({app}: Context): string | false => !app.focus.thread && 'Select a conversation first.';

export const needsAgent = ({app}: Context): string | false => !app.focus.conversation && 'Select an agent first.';

export const needsTurns = ({app}: Context): string | false =>
	(app.focus.thread?.transcript?.isEmpty ?? true) && 'There is nothing here yet.';

export const needsRest = ({app}: Context): string | false =>
	app.focus.conversation?.isBusy === true && 'A reply is still open. Wait for it, or stop it with Ctrl+C.';

/** Longer than the pause before a keyboard starts to repeat. */
const repeatDelayMs = 700;

export function guardEnter({after}: Context): void {
	after.enterHeldUntil = performance.now() + repeatDelayMs;
}

export const isEnterHeld = ({before}: Context): boolean => performance.now() < (before.enterHeldUntil ?? 0);

export const heldNote = 'Enter seems to be held down, so nothing was sent. Let go, then press it again.';
