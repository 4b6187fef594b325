import {setTimeout as sleep} from 'node:timers/promises';
import type {ProcessMessage, ToClient} from './messages.js';

/** How long a console has to save its drafts before the next one takes them anyway. */
const handOverMs = 1000;

/** Those who have joined the background process: at most one console, and any number of commands. */
export class Clients {
	readonly #all = new Set<ToClient>();
	#console?: ToClient;

	/** `onChange` hears when one has come or gone. */
	constructor(private readonly onChange: () => void) {}

	get isEmpty(): boolean {
		return this.#all.size === 0;
	}

	get hasConsole(): boolean {
		return this.#console !== undefined;
	}

	/** Resolves once the console that it displaces has left, or has had its time. */
	async add(client: ToClient, {isConsole}: {isConsole: boolean}): Promise<void> {
		const displaced = isConsole ? this.#console : undefined;
		this.#all.add(client);
		if (isConsole) this.#console = client;
		this.onChange();
		if (!displaced) return;
		displaced.send({type: 'displaced'});
		this.#all.delete(displaced);
		await Promise.race([displaced.closed, sleep(handOverMs)]);
	}

	remove(client: ToClient): void {
		if (!this.#all.delete(client)) return;
		if (this.#console === client) this.#console = undefined;
		this.onChange();
	}

	has(client: ToClient): boolean {
		return this.#all.has(client);
	}

	tellConsole(message: ProcessMessage): void {
		this.#console?.send(message);
	}
}
