import {setTimeout as sleep} from 'node:timers/promises';
import {openTerminal} from './terminal.js';

/** Starts the console with its default settings. `label` names its profile. */
export function openConsole(workspace, defer, bus, {label, stockInk, args = []}) {
	return openTerminal(defer, [...workspace.program(label, {stockInk}), '-s', bus.url, ...args], workspace.freshEnv());
}

export const showsFleet = (terminal, bus) => terminal.shows(new RegExp(`\\b${bus.size} online`));

/** Starts the console in the target's conversation, and waits until discovery is over. */
export async function openConversation(workspace, defer, bus, options) {
	const terminal = openConsole(workspace, defer, bus, {...options, args: [bus.target]});
	await showsFleet(terminal, bus);
	await sleep(1000);
	return terminal;
}

export async function enter(terminal, text) {
	// A command's slash is styled apart from its name.
	const painted = terminal.paints(text.replace(/^\//, ''));
	terminal.write(text);
	await painted;
	// An Enter that follows text at once is taken for part of a paste.
	await sleep(100);
	terminal.write('\r');
}

/** Sends a prompt whose reply stays open, for the bus's `write` and `end` commands. */
export async function openReply(terminal, bus) {
	await Promise.all([bus.call('nextPrompt'), enter(terminal, 'write at length')]);
}
