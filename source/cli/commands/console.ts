import {Program} from '../../console/program.js';
import type {App} from '../../console/state/app.js';
import type {HostSettings} from '../../core/inbox/host-settings.js';
import type {TrustedKeys} from '../../core/trust/trusted-keys.js';
import type {ConnectOptions} from '../../library/connection/connect.js';
import {resolveSettings} from '../../library/connection/settings.js';
import {tuneEngine} from '../engine.js';
import {exitCodeFor, onEndSignal} from '../script/interrupts.js';

export type ConsoleOptions = {
	readonly connect: ConnectOptions;
	readonly target?: string;
	readonly trusted: TrustedKeys;
	readonly keepsHistory: boolean;
	readonly host: HostSettings;
	readonly isHosting: boolean;
	/** Names the bus in the header, and keeps the console from switching to another. */
	readonly label?: string;
	readonly historyFolder?: string;
	readonly ownAgents?: readonly string[];
	onOpen?(app: App): void;
};

/** Runs the console until it ends. Whatever ends it, callers get their errors and the terminal is restored. */
export async function runConsole({connect, isHosting, onOpen, ...options}: ConsoleOptions): Promise<number> {
	tuneEngine();
	const settings = resolveSettings({name: 'agent-console', ...connect});
	let finish: (code: number) => void = () => {};
	let fail: (error: unknown) => void = () => {};
	const ended = new Promise<number>((resolve, reject) => {
		finish = resolve;
		fail = reject;
	});

	const program = new Program({
		...options,
		settings,
		connect: options.label === undefined ? connect : undefined,
		onQuit: () => finish(0),
		onHangUp: () => finish(exitCodeFor('SIGHUP')),
		onNeverHosted: isHosting ? fail : undefined,
	});
	onEndSignal(signal => finish(exitCodeFor(signal)));
	process.on('uncaughtException', fail);
	try {
		program.open();
		onOpen?.(program.app);
		if (isHosting) program.app.startHosting();
		return await ended;
	} finally {
		await program.close();
	}
}
