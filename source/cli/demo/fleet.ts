import {setTimeout} from 'node:timers/promises';
import {type Connection, type ConnectOptions, connect} from '../../library/index.js';
import {cleaner} from './cleaner.js';
import {controller} from './controller.js';
import {deployer} from './deployer.js';
import {flaky} from './flaky.js';
import type {DemoSettings, Script, ScriptContext} from './script.js';
import {writer} from './writer.js';

const scripts: Record<string, Script> = {writer, cleaner, flaky, deployer, controller};

export const fleetLogins = Object.keys(scripts);

export type FleetOptions = DemoSettings & {
	loginOf(name: string): ConnectOptions;
	/** Divides every pause in the scripts. */
	readonly speed?: number;
	/** Hears the agents' errors. By default they are dropped, since the console has the screen. */
	readonly onError?: (error: unknown) => void;
};

/** Starts every scripted agent in this process, and resolves once all are registered. */
export async function startFleet({
	loginOf,
	speed = 1,
	onError,
	...settings
}: FleetOptions): Promise<{stop(): Promise<void>}> {
	const stopping = new AbortController();
	const {signal} = stopping;
	const connections = new Set<Connection>();

	const contextFor = (name: string): ScriptContext => ({
		...settings,
		signal,
		pause: (ms, until = signal) => setTimeout(ms / speed, undefined, {signal: until}),
		onError: error => signal.aborted || onError?.(error),
		async connect() {
			const nc = await connect(loginOf(name));
			connections.add(nc);
			void nc.closed().then(() => connections.delete(nc));
			// The fleet may have stopped during the handshake.
			if (signal.aborted) await nc.close();
			signal.throwIfAborted();
			return nc;
		},
	});

	async function stop(): Promise<void> {
		stopping.abort();
		await Promise.allSettled([...connections].map(nc => nc.close()));
	}

	try {
		await Promise.all(Object.entries(scripts).map(([name, script]) => script(contextFor(name))));
	} catch (error) {
		await stop();
		throw error;
	}

	return {stop};
}
