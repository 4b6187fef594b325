import {callsOf, type FleetCall, type Reporting} from '../../core/fleet/load.js';
import type {Block} from '../../tui/text/block.js';
import type {FleetRow} from './fleet-row.js';

/** The prompts that one agent has open, as its details page lists them, and the one that is selected. */
export class PromptList {
	/** The line of each call by its ID, as last drawn. A viewport knows a line by its identity. */
	lines = new Map<string, Block>();
	#selectedId?: string;
	#selectedIndex = 0;

	constructor(readonly row: FleetRow) {}

	get hosts(): Reporting[] {
		return this.row.figures?.reporting(this.row.instances) ?? [];
	}

	get calls(): FleetCall[] {
		return this.hosts.flatMap(host => callsOf(host));
	}

	/** It follows its call, wherever that moves in the list. Once that has ended, it stays in the same place. */
	get selected(): FleetCall | undefined {
		const {calls} = this;
		return calls.find(({id}) => id === this.#selectedId) ?? calls[this.#selectedIndex] ?? calls.at(-1);
	}

	select(id: string): void {
		this.#selectedId = id;
		this.#selectedIndex = [...this.lines.keys()].indexOf(id);
	}
}
