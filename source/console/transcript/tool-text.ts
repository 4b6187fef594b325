import {withoutDecoration} from '../../core/text/inert.js';
import {safe} from '../../core/text/safe.js';
import {isObject} from '../../library/protocol/json.js';

// These texts were JSON inside an inert string, so decoding may have brought controls back.

/** Not indented, since indenting deep nesting would square its size. */
const textOf = (value: unknown): string => (typeof value === 'string' ? value : (JSON.stringify(value) ?? ''));

/** A value of several lines is nested under its name, and kept apart so that a diff in it can be read. */
export type InputText = {readonly text: string; readonly isNested?: boolean};

type ToolInput = {summary: string; texts: InputText[]; command?: string; diff?: string; plan?: string};

function fieldOf([name, value]: [string, unknown]): InputText[] {
	const text = textOf(value);
	return text.includes('\n') ? [{text: `${name}:`}, {text, isNested: true}] : [{text: `${name}: ${text}`}];
}

/** A field on each line. A command is shown as it runs, and not with the backslashes that JSON adds. */
export function toolInput(input: unknown): ToolInput {
	try {
		const fields = isObject(input) ? Object.entries(input).flatMap(fieldOf) : [{text: textOf(input)}];
		const texts = fields.map(field => ({...field, text: safe(field.text)}));
		const first = isObject(input) ? Object.values(input).find(value => typeof value === 'string') : undefined;
		const [command, diff, plan] = ['command', 'diff', 'plan'].map(name =>
			isObject(input) && typeof input[name] === 'string' ? safe(input[name]) : undefined,
		);
		return {
			summary: typeof first === 'string' ? first : texts.length > 0 ? textOf(input) : '',
			texts,
			command,
			diff,
			plan,
		};
	} catch {
		return {summary: '', texts: [{text: '(nested too deeply to show)'}]};
	}
}

/** Cursor movements to the start of the line: to column 1, or further left than any line is long. */
const toLineStart = /\x1b\[(?:[01]?G|\d{3,4}D)/g;
/** Moving to another line, clearing the screen and setting a mode are not obeyed, so no line is hidden by them. */
const screenControls = /\x1b(?:\[(?:\d{0,3}[ABEFJ]|(?:[01];[01])?H|\?\d{1,4}[hl]|[su])|[78=>])/g;
/** An OSC 8 link, of which a terminal would show the label and hide the URL. */
const hyperlink = /\x1b\]8;;(\P{Cc}+)(?:\x07|\x1b\\)(\P{Cc}*)\x1b\]8;;(?:\x07|\x1b\\)/gu;

function withoutErased(line: string): string {
	if (!line.includes('\b')) return line;
	const kept: string[] = [];
	for (const character of line) {
		if (character === '\b') kept.pop();
		else kept.push(character);
	}

	return kept.join('');
}

const lastState = (line: string): string =>
	withoutErased(line.split('\r').findLast(state => state.trim() !== '') ?? line);

/** A program's output as a terminal would leave it, and with every state of the lines that it redrew. */
export function toolOutput(output: string): {last: string; all: string} {
	const all = withoutDecoration(output)
		.replace(screenControls, '')
		.replace(hyperlink, (_, target, label) => (label === target ? label : `${label} (${target})`))
		.replace(toLineStart, '\r')
		.replace(/^\r+|(?<!\r)\r+$|(?<!\r)\r+(?=\n)|(?<=\n)\r+/g, '');
	const shown = safe(all);
	return {last: /[\r\b]/.test(all) ? safe(all.split('\n').map(lastState).join('\n')) : shown, all: shown};
}
