import {prompt} from '../../source/library/index.js';
import {lookUpAddress} from './caller.js';
import {consoleOn} from './console.js';
import {rawPrompt} from './host.js';
import {connectWith} from './secure-servers.js';

export const hostAddress = 'human/alice/laptop';
export const hostArgs = ['host', '--owner', 'alice', '--name', 'laptop'];

/** A console that takes requests at `hostAddress`. */
export async function startHostingConsole(server, args = [], options = {}) {
	const ui = consoleOn(server, [...hostArgs, ...args], options);
	await ui.waitFor(`hosting ${hostAddress}`);
	return ui;
}

/** A caller that has found the hosting console. */
export async function callerOn(server, options = {}) {
	const nc = await connectWith({server: server.url, ...options});
	const human = await lookUpAddress(nc, hostAddress);
	return {nc, human, ask: async text => (await prompt(nc, human, text)).text()};
}

/** Prompts the hosting console from a mock agent's connection. */
export function askHost({nc}, text, fields = {}) {
	const payload = JSON.stringify({prompt: text, ...fields});
	return {answers: rawPrompt(nc, payload, undefined, 'agents.prompt.human.alice.laptop').responses};
}

export const failureOf = reply => reply.catch(error => error);
