import path from 'node:path';
import {pathToFileURL} from 'node:url';
import {homeOf} from '../../../../library/connection/files.js';
import {Failure} from '../../../../library/protocol/failure.js';
import {settingsIn, writeAgentFile} from '../../agent-settings.js';
import {objectOr} from '../../reported-call.js';
import type {Launch, Start} from '../kind.js';
import {impatientNpm, latch, pluginSource} from './plugin.js';

const askingModes = ['build', 'plan'];

function settingsFor({env, separatesSenders}: Start): string {
	const given = settingsIn('OPENCODE_CONFIG_CONTENT', env);
	// It saves the long outputs of all conversations in one folder, which it reads unasked unless exactly this is denied.
	const outputs = path.join(env.XDG_DATA_HOME || path.join(homeOf(env), '.local/share'), 'opencode/tool-output/*');
	const source = pluginSource({hasToolList: separatesSenders, denied: separatesSenders ? [outputs] : []});
	const plugin = [given.plugin ?? [], pathToFileURL(writeAgentFile('opencode-plugin.js', source, env)).href].flat();
	const agent = {...objectOr(given.agent)};
	for (const mode of askingModes) {
		const {permission = {}, ...rest} = objectOr(agent[mode]);
		const rules = typeof permission === 'string' ? {'*': permission} : objectOr(permission);
		agent[mode] = {...rest, permission: {...rules, [latch]: 'deny'}};
	}

	return JSON.stringify({...given, plugin, agent});
}

export function launch(start: Start): Launch {
	const {command, env, separatesSenders} = start;
	if (command.includes('--pure') || /^(?:1|true|yes|on|y)$/i.test(env.OPENCODE_PURE ?? '')) {
		const problem =
			'OpenCode asks before a change only through a plugin, and OPENCODE_PURE or --pure turns plugins off.';
		throw new Failure('invalid', `${problem} Start it without that.`);
	}

	const ownCode = `its own plugins, ${separatesSenders ? '' : 'custom tools, '}formatters and servers`;
	return {
		command,
		env: {...impatientNpm, ...env, OPENCODE_CONFIG_CONTENT: settingsFor(start)},
		guarantee: {askingModes, unasked: ['reading files in its folder', ownCode]},
	};
}
