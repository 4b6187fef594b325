// A coding agent's tool call, as a person reads it. Nothing here depends on how the call reached us.
import {existsSync} from 'node:fs';
import path from 'node:path';
import {isObject} from '../../library/protocol/json.js';
import {againstDisk, type Edit, shortPath, unifiedDiff} from './edits.js';

export type ToolCall = {
	/** Such as `Bash` or `WebFetch`. */
	readonly name: string;
	/** The agent's own folder. */
	readonly folder: string;
	/** The shell command that it runs, and where, if that is not the agent's folder. */
	readonly command?: string;
	readonly commandFolder?: string;
	readonly edits?: readonly Edit[];
	/** What the agent says of it, and the paths that it names. */
	readonly notes?: readonly string[];
	/** The tool's arguments. Those that the command or the diff does not already show are listed. */
	readonly input?: unknown;
};

const shownByCommand = /^(?:command|cwd|workdir)$/;
const shownByDiff = /^(?:file_?path|path|content|(?:old|new)_?string|diff)$/i;

/** The arguments that say something that the command or the diff does not. */
export function otherInput({command, edits = [], input}: ToolCall): Record<string, unknown> {
	if (!isObject(input)) return input === undefined || input === null ? {} : {input};
	const isShown = ([name, value]: [string, unknown]): boolean =>
		(command !== undefined && shownByCommand.test(name)) ||
		(edits.length > 0 && (shownByDiff.test(name) || (/^replace_?all$/i.test(name) && value === false)));
	return Object.fromEntries(Object.entries(input).filter(entry => !isShown(entry)));
}

/** Text is shown as it is, and not with the backslashes that JSON adds. */
function fieldOf([name, value]: [string, unknown]): string {
	const text = typeof value === 'string' ? value : JSON.stringify(value);
	return text.includes('\n') ? `${name}:\n  ${text.replaceAll('\n', '\n  ')}` : `${name}: ${text}`;
}

function headingOf({name, folder, command, commandFolder = '.', edits = []}: ToolCall): string {
	if (command !== undefined) return `Run this command in ${path.resolve(folder, commandFolder)}?`;
	const [first] = edits;
	if (!first) return `Use ${name} in ${folder}?`;
	if (edits.length > 1) return `Change ${edits.length} files in ${folder}?`;
	const whole = existsSync(path.resolve(folder, first.path)) ? 'Overwrite' : 'Create';
	const file = shortPath(first.path, folder);
	return `${first.before ? 'Edit' : whole} ${file}${path.isAbsolute(file) ? ', outside' : ' in'} ${folder}?`;
}

/** The question whether a call may go ahead: what and where, then the exact command or a unified diff. Nothing is cut. */
export function describeToolCall(call: ToolCall): string {
	const {folder, command, edits = [], notes = []} = call;
	const heading = headingOf(call);
	const diff = unifiedDiff(
		edits.map(edit => againstDisk(edit, folder)),
		folder,
	).replace(/\n$/, '');
	const fields = Object.entries(otherInput(call)).map(fieldOf);
	const shown = [heading, command, ...fields].join('\n');
	const details = [...fields, ...new Set(notes.filter(note => !shown.includes(note)))].join('\n');
	return [heading, command, details, diff].filter(Boolean).join('\n\n');
}
