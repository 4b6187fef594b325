import {Program} from '../../console/program.js';
import type {App} from '../../console/state/app.js';
import {Notifier} from '../../core/approvals/notifier.js';
import {type Attachment, settingsOn} from '../../core/background/attachment.js';
import type {HostSettings} from '../../core/inbox/host-settings.js';
import type {InboxRequest} from '../../core/inbox/request.js';
import type {TrustedKeys} from '../../core/trust/trusted-keys.js';
import {shortId} from '../../library/approvals/request.js';
import type {ConnectOptions} from '../../library/connection/connect.js';
import {resolveSettings} from '../../library/connection/settings.js';
import {tuneEngine} from '../script/engine.js';
import {exitCodeFor, onEndSignal} from '../script/interrupts.js';
import {note} from '../script/output.js';

export type ConsoleOptions = {
	readonly connect: ConnectOptions;
	readonly target?: string;
	readonly trusted: TrustedKeys;
	readonly keepsHistory: boolean;
	readonly host: HostSettings;
	readonly isHosting: boolean;
	readonly notify?: string;
	/** Names the bus in the header, and keeps the console from switching to another. */
	readonly label?: string;
	/** Set under `run`, whose bus then takes the place of `connect`. */
	readonly attachment?: Attachment;
	onOpen?(app: App, quit: () => void): void;
};

/** How long the command of `--notify` may hold up a quit, and how long its failure stays on screen. */
const [quitPatienceMs, problemMs] = [2000, 600_000];

function notifyOf(request: InboxRequest, {hosting, trusted}: App, notifier: Notifier): void {
	const {digest, envelope, senderKey, log} = request;
	const about = {
		id: digest ? shortId(digest) : null,
		text: envelope.prompt,
		from: trusted.nameOrKey(senderKey),
	};
	notifier.send({event: 'asked', ...about, waitingFor: hosting.address?.split('/').slice(1, 2) ?? [], result: null});
	const onEnded = (): void =>
		notifier.send({event: 'ended', ...about, waitingFor: [], result: log.verdict?.outcome ?? null});
	request.ended.then(onEnded, onEnded);
}

/** Runs the console until it ends. Whatever ends it, callers get their errors and the terminal is restored. */
export async function runConsole({connect, isHosting, notify, onOpen, ...options}: ConsoleOptions): Promise<number> {
	tuneEngine();
	const {attachment} = options;
	const settings = attachment ? settingsOn(attachment.welcome) : resolveSettings({name: 'agent-console', ...connect});
	let finish: (code: number) => void = () => {};
	let fail: (error: unknown) => void = () => {};
	const ended = new Promise<number>((resolve, reject) => {
		finish = resolve;
		fail = reject;
	});

	let onProblem = (problem: string): void => program.app.notices.raise('notify', problem, problemMs);
	const notifier = notify === undefined ? undefined : new Notifier(notify, problem => onProblem(problem));
	const program: Program = new Program({
		...options,
		settings,
		connect: options.label === undefined ? connect : undefined,
		onRequest: notifier && (request => notifyOf(request, program.app, notifier)),
		onQuit: () => finish(0),
		onHangUp: () => finish(exitCodeFor('SIGHUP')),
		onNeverHosted: isHosting ? fail : undefined,
	});
	onEndSignal(signal => finish(exitCodeFor(signal)));
	process.on('uncaughtException', fail);
	attachment?.displaced.then(() => finish(0), fail);
	try {
		program.open();
		onOpen?.(program.app, () => finish(0));
		if (isHosting) program.app.startHosting();
		return await ended;
	} finally {
		onProblem = note;
		await program.close();
		await notifier?.close(quitPatienceMs);
	}
}
