// OpenCode has no mode that asks, so settings and a plugin make it ask.
import path from 'node:path';
import {pathToFileURL} from 'node:url';
import {homeOf} from '../../../../library/connection/files.js';
import type {Env} from '../../../../library/connection/options.js';
import {settingsIn, writeAgentFile} from '../../agent-settings.js';
import type {Launch, Start} from '../kind.js';

// The tools of MCP servers are named `server_tool`.
// A subagent's questions never reach an ACP client, so its `task` would wait for ever.
const asking = {bash: 'ask', edit: 'ask', webfetch: 'ask', '*_*': 'ask', task: 'deny'};

/** Before it loads any plugin, OpenCode waits for npm, which takes minutes to give up on a machine that is offline. */
const impatientNpm = {npm_config_fetch_retries: '0', npm_config_fetch_timeout: '15000'};

/**
 * OpenCode asks about the programs in a command, except `cd`. So `> file` or `export -p > file` would write unasked.
 * Unless such a command plainly starts with a program, this puts one first. No "always" covers one that follows a variable.
 */
const pluginSource = String.raw`
const noProgram = /^(?:cd|chdir|popd|pushd|(?:push|set)-location|declare|export|local|readonly|typeset|unset|unsetenv|case|for|function|if|select|until|while)$/;
export const askForRedirections = async () => ({
	async 'tool.execute.before'({tool}, {args}) {
		if (tool !== 'bash' || !/[<>]/.test(args.command)) return;
		const [, first] = /^(?:cd [\w./-]+ && )?([a-z./][\w./-]*) +[^ (]/.exec(args.command) ?? [];
		if (!first || noProgram.test(first)) args.command = 'ASK=1 true; ' + args.command;
	},
	async 'shell.env'(_, {env}) {
		for (const [name, ours] of Object.entries(${JSON.stringify(impatientNpm)})) if (process.env[name] === ours) env[name] = undefined;
	},
});
`;

function variablesFor({env, separatesSenders}: Start): Env {
	const given = settingsIn('OPENCODE_CONFIG_CONTENT', env);
	const plugin = [given.plugin ?? [], pathToFileURL(writeAgentFile('opencode-plugin.js', pluginSource, env)).href];
	// It saves the long outputs of all conversations in one folder, which it reads unasked unless exactly this is denied.
	const outputs = path.join(env.XDG_DATA_HOME || path.join(homeOf(env), '.local/share'), 'opencode/tool-output/*');
	const apart = separatesSenders && {external_directory: {[outputs]: 'deny'}};
	return {
		...impatientNpm,
		...env,
		OPENCODE_CONFIG_CONTENT: JSON.stringify({...given, plugin: plugin.flat()}),
		OPENCODE_PERMISSION: JSON.stringify({...asking, ...apart}),
	};
}

export const launch = (start: Start): Launch => ({
	command: start.command,
	env: variablesFor(start),
	guarantee: {askingModes: ['build', 'plan'], unasked: 'reading files in its folder'},
});
