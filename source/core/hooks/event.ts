// What a coding agent sends to a hook, and whether people must be asked about it. This is loaded for every tool call
// that the agent makes, so it imports next to nothing, and reads every agent's event in the same way.
import path from 'node:path';
import {rootOf} from '../coding-agents/repository.js';

/** A gate sees a tool call before it runs. A prompts hook sees what the agent would have asked its own user. */
export const eventNames = {gate: 'PreToolUse', prompts: 'PermissionRequest'} as const;

export type HookKind = keyof typeof eventNames;

export type HookEvent = {
	readonly kind: HookKind;
	readonly tool: string;
	readonly input: unknown;
	/** Where the tool would run. */
	readonly folder: string;
	readonly transcript?: string;
	/** The whole event, as it arrived. */
	readonly text: string;
};

export const fieldsOf = (value: unknown): Record<string, unknown> =>
	typeof value === 'object' && value !== null ? (value as Record<string, unknown>) : {};

/** Gives the event, or else what is wrong with it. */
export function parseEvent(text: string): HookEvent | string {
	if (text.trim() === '') return 'is empty';
	let fields: Record<string, unknown>;
	try {
		fields = fieldsOf(JSON.parse(text));
	} catch {
		return 'is not JSON';
	}

	const {hook_event_name: name, tool_name: tool, tool_input: input, cwd, transcript_path: transcript} = fields;
	const kind = (['gate', 'prompts'] as const).find(each => eventNames[each] === name);
	if (!kind) return `is neither a ${eventNames.gate} nor a ${eventNames.prompts} event`;
	if (typeof tool !== 'string' || tool === '') return 'has no tool_name';
	if (input === undefined) return 'has no tool_input';
	if (typeof cwd !== 'string' || !path.isAbsolute(cwd)) return 'has no absolute cwd';
	return {kind, tool, input, folder: cwd, transcript: typeof transcript === 'string' ? transcript : undefined, text};
}

export const isMcpTool = ({tool}: HookEvent): boolean => tool.startsWith('mcp__');

const textsAmong = (...values: unknown[]): string[] => values.filter(value => typeof value === 'string');

/** This tool has its patch where others have their command. */
export const patchOf = ({tool, input}: HookEvent): string | undefined =>
	tool === 'apply_patch' ? textsAmong(fieldsOf(input).command)[0] : undefined;

export const commandOf = ({tool, input}: HookEvent): string | undefined =>
	tool === 'apply_patch' ? undefined : textsAmong(fieldsOf(input).command)[0];

/** The files that a call names. */
export function filesIn(event: HookEvent): string[] {
	const {file_path, notebook_path, path: plain} = fieldsOf(event.input);
	const patched = patchOf(event)?.matchAll(/^[ \t]*\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+)/gm) ?? [];
	const names = textsAmong(file_path, notebook_path, plain, ...Array.from(patched, ([, file]) => file?.trim()));
	return names.map(name => path.resolve(event.folder, name));
}

/** Each file absolute, and relative to the event's folder, which follows `cd`, to the project and to their repositories. */
function pathsOf(event: HookEvent): string[] {
	const files = filesIn(event);
	if (files.length === 0) return [];
	// An agent either starts its hooks in its project, or names that in a variable. One folder too many only gates more.
	const named = Object.entries(process.env).flatMap(([name, value]) => (name.endsWith('_PROJECT_DIR') && value) || []);
	const starts = [event.folder, process.cwd(), ...named].map(folder => path.resolve(folder));
	const folders = starts.flatMap(folder => [folder, rootOf(folder) ?? folder]);
	return files.flatMap(file => [file, ...folders.map(folder => path.relative(folder, file))]);
}

/** A command as it is written, and with one space wherever the shell sees only a break between words. */
const spellingsOf = (command: string): string[] => [command, command.replace(/\\\r?\n/g, '').replace(/[ \t]+/g, ' ')];

/** A tool's input as texts to match: its JSON, and then each string in it without JSON's escapes. */
function wholeInput(input: unknown): string[] {
	const strings: string[] = [];
	const json = JSON.stringify(input, (_name, value: unknown) => {
		if (typeof value === 'string') strings.push(value);
		return value;
	});
	return [json, ...strings];
}

/** The fields of an MCP tool mean whatever its server says, so one that is called `path` may not be the whole story. */
function searchedIn(event: HookEvent): string[] {
	const named = [...textsAmong(commandOf(event)).flatMap(spellingsOf), ...pathsOf(event)];
	return named.length > 0 && !isMcpTool(event) ? named : [...named, event.tool, ...wholeInput(event.input)];
}

/** Throws if it is no regular expression. `^` and `$` match at each line of a command. */
export const patternOf = (source: string): RegExp => new RegExp(source, 'm');

/** With no patterns, every call matches. */
export const matchesAny = (event: HookEvent, patterns: readonly RegExp[]): boolean =>
	patterns.length === 0 || searchedIn(event).some(text => patterns.some(pattern => pattern.test(text)));

const ownName = /(?:^|\/)agent-console(?:@[^/]*|\/dist\/cli\.c?js)?$/;
const redirection = /(?:\b\d|&)?[<>]{1,3}&?[ \t]*[^\s;&|()`<>]+/g;
const forbidden = ['approve', 'trust', 'hook'];

/**
 * The command of ours that a gate never lets an agent run, if this call has one. Quotes are ignored, so that it is
 * also found inside `sh -c '…'`. `script` is the file that this program was started from.
 */
export function forbiddenCommandIn(event: HookEvent, script: string): string | undefined {
	if (event.kind !== 'gate') return undefined;
	const unquoted = (text: string): string => text.replace(/\\\r?\n|["'\\]/g, '');
	const command = unquoted(commandOf(event) ?? '').replaceAll(unquoted(script), 'agent-console');
	// Redirections and flags may stand between the program and its command, and a flag may have a value.
	return commandAfterProgram(command) ?? commandAfterProgram(command.replace(redirection, ' '));
}

function commandAfterProgram(command: string): string | undefined {
	let after: 'program' | 'flag' | undefined;
	for (const [word] of command.matchAll(/[^\s;&|()`<>]+|[;&|\n]/g)) {
		if (after && forbidden.includes(word)) return word;
		if (ownName.test(word)) after = 'program';
		else if (after && word.startsWith('-')) after = 'flag';
		else after = after === 'flag' && !/^[;&|\n]$/.test(word) ? 'program' : undefined;
	}

	return undefined;
}
