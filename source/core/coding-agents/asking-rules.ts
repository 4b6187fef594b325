// Even in the mode that asks, Gemini CLI and OpenCode pass some calls unasked. These rules make them ask for those too.
import path from 'node:path';
import {pathToFileURL} from 'node:url';
import {stringify} from 'smol-toml';
import {homeOf} from '../../library/connection/files.js';
import type {Env} from '../../library/connection/options.js';
import {targetOf} from '../files/disk.js';
import type {Launch} from './agent-process.js';
import {settingsIn, writeAgentFile} from './agent-settings.js';
import type {KnownAgent} from './known.js';

type Start = Pick<Launch, 'command' | 'env'>;

/** Each pattern is searched for in a call's arguments as JSON, where Gemini CLI ends each argument with a NUL. */
function geminiPolicy(env: Env, hasOneSender: boolean): string {
	const asking = {decision: 'ask_user', priority: 0};
	// It takes `uniq` for a command that only reads, but `uniq a b` writes b. The shell ignores quotes inside the name.
	const uniq = {
		...asking,
		toolName: 'run_shell_command',
		argsPattern: `\\b${[...'uniq'].join(`["'\\\\]*`)}\\b`,
		// In plan mode it runs no command at all, and this rule would outrank that.
		modes: ['default', 'autoEdit'],
	};
	// It also reads its own folder, which holds every conversation and may be a link. An escape could hide that name.
	const realName = path.basename(targetOf(path.join(env.GEMINI_CLI_HOME || homeOf(env), '.gemini')));
	const conversations = {
		...asking,
		toolName: ['read_file', 'list_directory', 'grep_search', 'glob'],
		argsPattern: String.raw`"(?:file|dir)_path":"[^\x00]*(?i:\.gemini|\Q${realName}\E|[%\\])`,
	};
	// Its list of tasks changes nothing, and would otherwise need an approval at every step.
	const todos = {toolName: 'write_todos', decision: 'allow', priority: 0};
	return stringify({rule: [uniq, todos, ...(hasOneSender ? [] : [conversations])]});
}

/** Before it loads any plugin, OpenCode waits for npm, which takes minutes to give up on a machine that is offline. */
const impatientNpm = {npm_config_fetch_retries: '0', npm_config_fetch_timeout: '15000'};

/**
 * OpenCode asks about the programs in a command, except `cd`. So `> file` or `export -p > file` would write unasked.
 * Unless such a command plainly starts with a program, this puts one first. No "always" covers one that follows a variable.
 */
const openCodePlugin = String.raw`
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

function openCodeVariables(env: Env, hasOneSender: boolean): Env {
	const given = settingsIn('OPENCODE_CONFIG_CONTENT', env);
	const plugin = [given.plugin ?? [], pathToFileURL(writeAgentFile('opencode-plugin.js', openCodePlugin, env)).href];
	// It saves the long outputs of all conversations in one folder, which it reads unasked unless exactly this is denied.
	const outputs = path.join(env.XDG_DATA_HOME || path.join(homeOf(env), '.local/share'), 'opencode/tool-output/*');
	const apart = !hasOneSender && {external_directory: {[outputs]: 'deny'}};
	return {
		...impatientNpm,
		...env,
		OPENCODE_CONFIG_CONTENT: JSON.stringify({...given, plugin: plugin.flat()}),
		OPENCODE_PERMISSION: JSON.stringify({...settingsIn('OPENCODE_PERMISSION', env), ...apart}),
	};
}

export function withAskingRules({command, env}: Start, known: KnownAgent | undefined, hasOneSender: boolean): Start {
	if (known?.agent === 'opencode') return {command, env: openCodeVariables(env, hasOneSender)};
	if (known?.agent !== 'gemini') return {command, env};
	// `--policy` would take the place of the user's own policies.
	const policy = writeAgentFile('gemini-policy.toml', geminiPolicy(env, hasOneSender), env);
	return {command: [...command, '--admin-policy', policy], env};
}
