// A coding agent's tool call, as a person reads it. Nothing here depends on how the call reached us.
import {existsSync} from 'node:fs';
import path from 'node:path';
import {isObject} from '../../library/protocol/json.js';
import {targetOf} from '../files/disk.js';
import {againstDisk, type Edit, filesOf, shortPath, unifiedDiff} from './edits.js';
import {isInside} from './folder.js';

export type ToolCall = {
	/** Such as `Bash` or `WebFetch`. */
	readonly name: string;
	/** The agent's own folder. */
	readonly folder: string;
	/** The shell command that it runs, and where, if that is not the agent's folder. */
	readonly command?: string;
	readonly commandFolder?: string;
	readonly edits?: readonly Edit[];
	/** Files that it changes, and for which it has no edit. */
	readonly unshownFiles?: readonly string[];
	/** Set if it asks only to reach these folders, and not yet to act there. */
	readonly outsideFolders?: readonly string[];
	/** The plan, in markdown, if it asks to go ahead with one. */
	readonly plan?: string;
	/** What the agent says of it, and the paths that it names. */
	readonly notes?: readonly string[];
	/** The tool's arguments. Those that the command or the diff does not already show are listed. */
	readonly input?: unknown;
};

/** The start of a question that the console shows as markdown. */
export const planHeading = 'Go ahead with this plan?';

const shownByDiff = /^(?:(?:file_?|notebook_)?path|content|(?:old|new)_?string|new_source|diff)$/i;

/** The arguments that say something that the command or the diff does not. */
export function otherInput(call: ToolCall): Record<string, unknown> {
	const {folder, command, commandFolder = '.', edits = [], plan, input} = call;
	if (!isObject(input)) return input === undefined || input === null ? {} : {input};
	const isItsFolder = (value: unknown): boolean =>
		typeof value === 'string' && path.resolve(folder, value) === path.resolve(folder, commandFolder);
	const isShown = ([name, value]: [string, unknown]): boolean =>
		(command !== undefined && (name === 'command' || (/^(?:cwd|workdir)$/.test(name) && isItsFolder(value)))) ||
		(plan !== undefined && name === 'plan') ||
		(edits.length > 0 && (shownByDiff.test(name) || (/^replace_?all$/i.test(name) && value === false)));
	return Object.fromEntries(Object.entries(input).filter(entry => !isShown(entry)));
}

/** Text is shown as it is, and not with the backslashes that JSON adds. */
function fieldOf([name, value]: [string, unknown]): string {
	const text = typeof value === 'string' ? value : JSON.stringify(value);
	return text.includes('\n') ? `${name}:\n  ${text.replaceAll('\n', '\n  ')}` : `${name}: ${text}`;
}

/** A path as it was given, and where it really leads if a symbolic link takes it out of the folder. */
function placeOf(file: string, folder: string): {name: string; isOutside: boolean} {
	const [name, full] = [shortPath(file, folder), path.resolve(folder, file)];
	const isOutside = !isInside(full, folder);
	return {name: isOutside && !path.isAbsolute(name) ? `${name}, which leads to ${targetOf(full)}` : name, isOutside};
}

function verbOf({path: file, before, hunks, scope, deletesFile}: Edit, folder: string): string {
	if (deletesFile) return 'Delete';
	if (hunks || scope ? before !== undefined : before) return 'Edit';
	return existsSync(path.resolve(folder, file)) ? 'Overwrite' : 'Create';
}

function headingOf(call: ToolCall): string {
	const {name, folder, command, commandFolder = '.', edits = [], outsideFolders} = call;
	if (outsideFolders) return `Let the tool ${name} use ${outsideFolders.join(' and ')}, outside ${folder}?`;
	if (command !== undefined) {
		// A blank line also ends the command in the question, so what follows one could pass for a mere description.
		const length = /\n\s*\n/.test(command) ? ` of ${command.split('\n').length} lines` : '';
		return `Run this command${length} in ${path.resolve(folder, commandFolder)}?`;
	}

	const [first] = edits;
	if (!first) return `Use ${name} in ${folder}?`;
	const places = targetsOf(call).map(file => placeOf(file, folder));
	const outside = places.filter(({isOutside}) => isOutside).map(place => place.name);
	const [one, other] = places.map(place => place.name);
	const ofSeveral = first.from && places.length === 2 ? `Move ${one} to ${other}` : `Change ${places.length} files`;
	const what = other === undefined ? `${verbOf(first, folder)} ${one}` : ofSeveral;
	if (outside.length === 0) return `${what} in ${folder}?`;
	if (places.length === 1) return `${what}, outside ${folder}?`;
	return [`${what}, ${outside.length} of them outside ${folder}?`, ...outside.map(each => `Outside: ${each}`)].join(
		'\n',
	);
}

/** The files that it is known to change. */
export const targetsOf = ({edits = [], unshownFiles = [], folder}: ToolCall): string[] => [
	...filesOf(edits, folder),
	...unshownFiles,
];

/** The question whether a call may go ahead: what and where, then the exact command or a unified diff. Nothing is cut. */
export function describeToolCall(call: ToolCall): string {
	const {folder, command, plan, edits = [], unshownFiles = [], notes = []} = call;
	if (plan !== undefined) {
		const others = Object.entries(otherInput(call)).map(fieldOf).join('\n');
		return [planHeading, plan.trimEnd(), others].filter(Boolean).join('\n\n');
	}

	const heading = headingOf(call);
	const diff = unifiedDiff(againstDisk(edits, folder), folder).replace(/\n$/, '');
	const warnings = unshownFiles.map(
		file => `The agent gives no diff for ${file}, which it may change, delete, or move over another file here.`,
	);
	for (const {from, path: file} of edits) {
		if (from && existsSync(path.resolve(folder, file))) warnings.push(`The move replaces ${shortPath(file, folder)}.`);
	}

	// An agent may give only a title or a summary, which need not be the command, or even have the URL of a fetch.
	if (command === undefined && edits.length === 0 && call.input === undefined) {
		warnings.push("The agent does not give the tool's exact arguments, so this may not be all.");
	}

	const input = otherInput(call);
	const fields = Object.entries(input).map(fieldOf);
	// A field indents a text of several lines, so a note that repeats one is found only in the value.
	const shown = [heading, command, ...fields, ...Object.values(input).filter(each => typeof each === 'string')].join(
		'\n',
	);
	const details = [...new Set(warnings), ...fields, ...new Set(notes.filter(note => !shown.includes(note)))].join('\n');
	return [heading, command, details, diff].filter(Boolean).join('\n\n');
}
