// Even in the mode that asks, Gemini CLI passes some calls unasked. A policy makes it ask for those too.
import path from 'node:path';
import {stringify} from 'smol-toml';
import {targetOf} from '../../../files/disk.js';
import {ownSettings, writeAgentFile} from '../../agent-settings.js';
import type {Launch, Start} from '../kind.js';
import {geminiHomeOf, isRestricted, policiesOf} from './settings.js';

/** Each pattern is searched for in a call's arguments as JSON, where Gemini CLI ends each argument with a NUL. */
function policyFor({env, separatesSenders}: Start): string {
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
	const realName = path.basename(targetOf(geminiHomeOf(env)));
	const conversations = {
		...asking,
		toolName: ['read_file', 'list_directory', 'grep_search', 'glob'],
		argsPattern: String.raw`"(?:file|dir)_path":"[^\x00]*(?i:\.gemini|\Q${realName}\E|[%\\])`,
	};
	// Its list of tasks changes nothing, and would otherwise need an approval at every step.
	const todos = {toolName: 'write_todos', decision: 'allow', priority: 0};
	return stringify({rule: [uniq, todos, ...(separatesSenders ? [conversations] : [])]});
}

export function launch(start: Start): Launch {
	const {command, isWrapped, env, projectFiles} = start;
	// Ours ranks last among the user's own policies, so that it undoes no denial. The flag replaces those, so it names them.
	const policies = [...policiesOf(projectFiles, env), writeAgentFile('gemini-policy.toml', policyFor(start), env)];
	const isTrusted = start.isTrusted && !isRestricted(env);
	return {
		command: isWrapped ? command : [...command, ...policies.flatMap(each => ['--policy', each])],
		env: isTrusted ? {...env, GEMINI_CLI_TRUST_WORKSPACE: 'true'} : env,
		guarantee: {
			askingModes: ['default', 'plan'],
			unasked: [
				'reading files in its folder',
				'commands that only read there, such as cat',
				'web searches',
				ownSettings(start),
			],
		},
		// Allowing all edits is a mode, which it refuses in a folder that it does not trust.
		asksForEachEdit: !isTrusted,
	};
}
