import {settingsOn} from '../core/background/attachment.js';
import {safeLine} from '../core/text/safe.js';
import type {ConnectOptions} from '../library/connection/options.js';
import type {Settings} from '../library/connection/settings.js';
import {Alerts} from '../tui/terminal/alerts.js';
import {copyByCommand, copySequence} from '../tui/terminal/clipboard.js';
import {editExternally} from '../tui/terminal/external-editor.js';
import type {Input} from '../tui/terminal/input.js';
import {Screen} from '../tui/terminal/screen.js';
import type {Shell} from './actions/action.js';
import {Router} from './actions/router.js';
import {App, type AppOptions} from './state/app.js';
import {Console} from './views/console.js';
import {type Layout, layoutOf, spotAt} from './views/layout.js';

/** Remote events share a paint at about 25 Hz. Keys never wait. */
const frameMs = 40;
const tickMs = 1000;
/** At rest only the ages of heartbeats change, and drawing them is most of what an idle console costs. */
const restingMs = 2000;
const restartNewsMs = 60_000;

export type ProgramOptions = Omit<AppOptions, 'changed' | 'alert' | 'announce' | 'onHostRefused'> & {
	/** The options for switching to another context. Missing if the console must stay on its bus. */
	readonly connect?: ConnectOptions;
	/** Started to be on call, it must not sit there looking as if it were. */
	onNeverHosted?(error: unknown): void;
	onQuit(): void;
	onHangUp(): void;
};

const isEnter = (input: Input): boolean => input.type === 'key' && input.name === 'enter';

/** The sidebar shows no text of a reply, and is drawn again only for a new layout of its own. */
function keepingSidebar(layout: Layout, {sidebar, bodyHeight}: Layout): Layout {
	return layout.sidebar?.width === sidebar?.width && layout.bodyHeight === bodyHeight ? {...layout, sidebar} : layout;
}

/** Joins the state to the terminal: input goes to the router, and changes go to the screen. */
export class Program {
	app: App;
	readonly #screen: Screen;
	readonly #alerts: Alerts;
	readonly #shell: Shell;
	#router: Router;
	/** Resolves once the connections that we have switched away from are closed. */
	#leaving?: Promise<unknown>;
	#layout?: Layout;
	#frame?: NodeJS.Timeout;
	#ticker?: NodeJS.Timeout;
	#paintedAt = 0;
	/** Since the last frame, replies have grown and nothing else has happened. */
	#hasOnlyText = false;

	constructor(private readonly options: ProgramOptions) {
		const screen = new Screen({
			onInput: inputs => this.#onInput(inputs),
			onRedraw: () => this.#paint(),
			onResume: () => this.#paintSoon(),
			onHangUp: options.onHangUp,
		});
		this.#screen = screen;
		this.#alerts = new Alerts('agent-console', sequence => screen.write(sequence));
		this.app = this.#newApp(options);
		this.#shell = {
			hasMouse: true,
			copy(text) {
				screen.write(copySequence(text));
				copyByCommand(text);
			},
			editExternally: text => screen.handOver(() => editExternally(text)),
			handOver: work => screen.handOver(work),
			redraw: screen.redraw,
			suspend: () => screen.suspend(),
			quit: options.onQuit,
			connect: options.connect,
			moveTo: settings => this.#moveTo(settings),
		};
		this.#router = new Router(this.app, this.#shell);
		const {attachment} = options;
		if (!attachment) return;
		attachment.listeners.onJoined = () => this.app.project?.connect();
		attachment.listeners.onRejoined = why => {
			if (!this.#ticker) return;
			this.#moveTo(settingsOn(attachment.welcome));
			if (why) this.app.notices.raise('restart', why, restartNewsMs);
		};
	}

	open(): void {
		// Under `run`, the background process may still be starting.
		if (!this.options.attachment || this.options.attachment.welcome) void this.app.bus.open();
		this.#screen.open();
		this.#ticker = setInterval(() => {
			this.app.tick(performance.now());
			if (this.app.hasRunningClock || performance.now() - this.#paintedAt > restingMs - tickMs / 2) this.#paintSoon();
		}, tickMs);
		this.#paint();
	}

	/** The terminal is given back first, so that it is usable whatever the rest takes. */
	async close(): Promise<void> {
		clearInterval(this.#ticker);
		clearTimeout(this.#frame);
		this.#ticker = undefined;
		this.#alerts.stop();
		this.#screen.close();
		await Promise.all([this.#leaving, this.app.close()]);
	}

	#newApp({onNeverHosted, ...options}: ProgramOptions): App {
		const app: App = new App({
			...options,
			changed: what => this.#paintSoon(what === 'text'),
			alert: text => this.#alerts.notify(safeLine(text)),
			announce: text => this.#alerts.notify(safeLine(text), {isNews: true}),
			onHostRefused: error => (onNeverHosted && !app.hosting.hasRun ? onNeverHosted : app.notices.fail)(error),
		});
		return app;
	}

	/** Switches to another bus. A person who is on call, or away, stays so there. */
	#moveTo(settings: Settings): void {
		const {isWanted, awayNote} = this.app.hosting;
		this.#leaving = Promise.all([this.#leaving, this.app.close()]);
		const app = this.#newApp({...this.options, settings, target: undefined, onNeverHosted: undefined});
		Object.assign(app.hosting, {isWanted, awayNote});
		this.app = app;
		this.#router = new Router(app, this.#shell);
		this.#layout = undefined;
		// Two contexts may name one bus, where we must not meet our old selves.
		void this.#leaving.then(() => (this.#ticker && this.app === app ? app.bus.open() : undefined));
	}

	#onInput(inputs: readonly Input[]): void {
		// After a stall, the repeats of a held key arrive at once, and the first of them looks like a fresh press.
		if (inputs.length > 2 && inputs.every(isEnter)) this.#router.distrustEnter();
		for (const [index, input] of inputs.entries()) {
			// A review counts the lines that were painted, so keys that arrive together must not skip a page of it.
			if (index > 0 && this.app.focus.review && this.app.focus.editor?.isEmpty !== false) this.#paint();
			if (this.#ticker) this.#router.handle(input, (x, y) => this.#layout && spotAt(this.#layout, x, y));
		}

		this.#paint();
	}

	#paintSoon(isText = false): void {
		if (!this.#ticker) return;
		this.#hasOnlyText &&= isText;
		this.#frame ??= setTimeout(() => this.#drawFrame(), Math.max(1, this.#paintedAt + frameMs - performance.now()));
	}

	#paint(): void {
		this.#hasOnlyText = false;
		this.#drawFrame();
	}

	#drawFrame(): void {
		if (!this.#ticker) return;
		const {app} = this;
		app.update();
		clearTimeout(this.#frame);
		this.#frame = undefined;
		this.#paintedAt = performance.now();

		const fresh = layoutOf(app, this.#router, this.#screen.size);
		const layout = this.#hasOnlyText && this.#layout ? keepingSidebar(fresh, this.#layout) : fresh;
		this.#layout = layout;
		this.#hasOnlyText = true;
		app.fleet.inView = layout.sidebar?.fleet.items ?? [];
		app.fleet.isOnScreen = layout.sidebar !== undefined;
		app.display.height = layout.bodyHeight;
		app.isChatOnScreen = layout.chat !== undefined;
		this.#screen.setMouse(this.#shell.hasMouse && !app.focus.isChatOnly);
		if (layout.chat) app.markSeen();
		this.#screen.draw(<Console app={app} layout={layout} />, layout.cursor);
		if (layout.chat) app.answering.noteShown();
		this.#alerts.setWaiting(app.waiting.length);
	}
}
