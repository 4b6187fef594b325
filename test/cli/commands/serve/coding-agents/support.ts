import {realpathSync} from 'node:fs';
import path from 'node:path';
import {temporaryFolder} from '../../../../support/cleanup.js';
import {serving} from '../support.js';

const script = path.resolve(import.meta.dirname, '../../../../support/scripted-acp-agent.js');

export const scriptedAgent = (quirks = {}) => [process.execPath, script, JSON.stringify(quirks)];

/** Long enough for a sender who does not sign. */
export const named = (name: string) => ({conversation: name.padEnd(22, '-')});

/** Serves the scripted agent in a new folder. `restart` stops it, and serves the same again. */
export async function servingAgent({flags = [], who = ['--allow-anyone'], quirks = {}, env = {}, ...rest} = {}) {
	const [folder, home] = [realpathSync(temporaryFolder()), temporaryFolder()];
	async function start(server = rest.server) {
		const options = {...rest, server, flags: ['--acp', ...who, ...flags], cwd: folder, env: {...env, HOME: home}};
		const served = await serving(scriptedAgent(quirks), options);
		return {...served, folder, home, restart: () => served.stop().then(() => start(served.server))};
	}

	return start();
}
