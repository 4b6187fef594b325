// Codex's patches name no line numbers, so they become a unified diff only by being applied to the files.
import path from 'node:path';
import {type Edit, textOfFile} from './edits.js';

type Hunk = {readonly anchor: string; readonly before: string[]; readonly after: string[]};

function hunksOf(lines: readonly string[]): Hunk[] | undefined {
	const hunks: Hunk[] = lines[0]?.startsWith('@@') ? [] : [{anchor: '', before: [], after: []}];
	for (const line of lines) {
		const [mark = ' ', text] = [line[0], line.slice(1)];
		if (/^@@(?: |$)/.test(line)) hunks.push({anchor: line.slice(3), before: [], after: []});
		else if (!' +-'.includes(mark)) return undefined;
		if (' -'.includes(mark)) hunks.at(-1)?.before.push(text);
		if (' +'.includes(mark)) hunks.at(-1)?.after.push(text);
	}

	return hunks;
}

/** Like Codex, this takes the first place after the last hunk. Unlike Codex, it takes only an exact match. */
function applied(content: string, hunks: readonly Hunk[]): string | undefined {
	const text = `\n${content}`;
	const wholeLines = (lines: readonly string[]): string => lines.map(line => `\n${line}`).join('');
	let result = '';
	let position = 0;
	for (const {anchor, before, after} of hunks) {
		const anchorAt = anchor ? text.indexOf(`\n${anchor}\n`, position) : position;
		const start = text.indexOf(`${wholeLines(before)}\n`, anchor ? anchorAt + 1 : position);
		if (anchorAt < 0 || start < 0 || before.length === 0) return undefined;
		result += text.slice(position, start) + wholeLines(after);
		position = start + wholeLines(before).length;
	}

	return (result + text.slice(position)).slice(1);
}

function editOf(section: string, folder: string): Edit | undefined {
	const [heading = '', ...lines] = section.replace(/\n$/, '').split('\n');
	const [, action, file] = /^\*\*\* (Add|Update) File: (\S(?:.*\S)?)$/.exec(heading) ?? [];
	if (file === undefined) return undefined;
	if (action === 'Add') {
		const after = lines.map(line => `${line.slice(1)}\n`).join('');
		return lines.every(line => line.startsWith('+')) ? {path: file, after} : undefined;
	}

	const before = textOfFile(file, folder);
	const hunks = hunksOf(lines);
	const after = before && hunks && applied(before, hunks);
	return after ? {path: file, before, after} : undefined;
}

/**
 * The edits that a patch makes. There are none if it deletes or moves a file, or if its effect is in any doubt, and the
 * patch itself should then be shown.
 */
export function editsOfPatch(patch: string, folder: string): Edit[] | undefined {
	const body = /^\*\*\* Begin Patch\n(.+\n)\*\*\* End Patch$/s.exec(patch.trim())?.[1];
	// Codex also takes an indented line for a heading.
	if (body === undefined || /^[ \t]+\*\*\* |\r/m.test(body)) return undefined;
	const edits = body.split(/(?<=\n)(?=\*\*\* )/).map(section => editOf(section, folder));
	if (!edits.every(edit => edit !== undefined)) return undefined;
	return new Set(edits.map(edit => path.resolve(folder, edit.path))).size === edits.length ? edits : undefined;
}
