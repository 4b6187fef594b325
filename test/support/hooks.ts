import {spawn} from 'node:child_process';
import {once} from 'node:events';
import {readFileSync} from 'node:fs';
import path from 'node:path';
import {text} from 'node:stream/consumers';
import {afterTest} from './cleanup.js';

export const settingsFiles = {claude: '.claude/settings.local.json', codex: '.codex/hooks.json'};

export const settingsIn = (folder: string, agent = 'claude') =>
	JSON.parse(readFileSync(path.join(folder, settingsFiles[agent]), 'utf8'));

/** An event as both agents send it, less the fields that we do not read. */
export const hookEvent = (
	input: unknown,
	{tool = 'Bash', event = 'PreToolUse', cwd = '/home/alice/app', ...more} = {},
) =>
	JSON.stringify({
		cwd,
		hook_event_name: event,
		tool_name: tool,
		tool_input: typeof input === 'string' ? {command: input} : input,
		...more,
	});

/** The verdict in a hook's output and its reason, or nothing if it gave no answer. */
export function answerIn({code, stdout}) {
	if (code !== 0) throw new Error(`The hook exited ${code}, which lets the tool run.`);
	if (stdout === '') return undefined;
	const {permissionDecision, permissionDecisionReason, decision} = JSON.parse(stdout).hookSpecificOutput;
	return decision
		? `${decision.behavior} prompt: ${decision.message}`
		: `${permissionDecision}: ${permissionDecisionReason}`;
}

/** Runs an entry's command as an agent would: through a shell, with none of the installer's variables. */
export async function runEntry(command: string, input: string, {cwd = '/', env = {}} = {}) {
	const child = spawn('/bin/sh', ['-c', command], {cwd, env});
	afterTest(() => child.kill('SIGKILL'));
	child.stdin.on('error', () => {}).end(input);
	const [[code], stdout, stderr] = await Promise.all([once(child, 'exit'), text(child.stdout), text(child.stderr)]);
	return {code, stdout, stderr};
}
