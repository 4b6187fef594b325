import {discover, prompt} from '../../source/library/index.js';
import {connectWith} from '../support/secure-servers.js';
import {consoleOn} from './support.js';

export const address = 'human/alice/laptop';

export async function hosting(server, args = [], options = {}) {
	const ui = consoleOn(server, ['host', '--owner', 'alice', '--name', 'laptop', ...args], options);
	await ui.waitFor(`hosting ${address}`);
	return ui;
}

export async function callerOn(server, options = {}) {
	const nc = await connectWith({server: server.url, ...options});
	const human = (await discover(nc)).find(agent => agent.address === address);
	return {nc, human, ask: async text => (await prompt(nc, human, text)).text()};
}

export const failureOf = reply => reply.catch(error => error);
