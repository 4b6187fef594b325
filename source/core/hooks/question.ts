import {hostname} from 'node:os';
import path from 'node:path';
import {sha256} from '../../library/identity/reply-digest.js';
import type {Attachment} from '../../library/protocol/envelope.js';
import {replaceNumbers, toBytes} from '../../library/protocol/json.js';
import type {Edit} from '../coding-agents/edits.js';
import {describeToolCall} from '../coding-agents/tool-call.js';
import type {HookAgent} from './agents.js';
import {commandOf, fieldsOf, type HookEvent, isMcpTool, patchOf} from './event.js';
import {editsOfPatch} from './patch.js';

const tokens = /"[^"\\]*(?:\\.[^"\\]*)*"|[{}[\],:]|[^\s"{}[\],:]+/g;

/** The event's `tool_input`, in the agent's own bytes. Parsing it and writing it again would round a long number. */
function inputTextOf({text}: HookEvent): string {
	let [depth, start, name, found] = [0, 0, '', ''];
	for (const {0: token, index} of text.matchAll(tokens)) {
		if (depth === 1) {
			if (token === ':') start = index + 1;
			else if (token === ',' || token === '}') {
				if (name === 'tool_input') found = text.slice(start, index).trim();
				start = 0;
			} else if (start === 0) name = JSON.parse(token);
		}

		depth += Number(token === '{' || token === '[') - Number(token === '}' || token === ']');
	}

	return found;
}

const keepingLongNumbers = (json: string): unknown =>
	JSON.parse(replaceNumbers(json, digits => (/^-?[\d.]{16}/.test(digits) ? `"${digits}"` : digits)));

function editsOf({tool, input}: HookEvent): Edit[] | undefined {
	const {file_path: file, content, old_string: before, new_string: after, replace_all} = fieldsOf(input);
	if (typeof file !== 'string') return undefined;
	if (tool === 'Write' && typeof content === 'string') return [{path: file, after: content}];
	if (tool !== 'Edit' || typeof before !== 'string' || typeof after !== 'string') return undefined;
	return [{path: file, before, after, isEverywhere: replace_all === true, takesLineBreak: true}];
}

function describe(event: HookEvent, input: unknown, project: string): string {
	const {tool: name, folder} = event;
	const patch = patchOf(event);
	if (patch === undefined) {
		const command = isMcpTool(event) ? undefined : commandOf(event);
		return describeToolCall({name, folder: project, commandFolder: folder, command, edits: editsOf(event), input});
	}

	const {command: _, ...others} = fieldsOf(input);
	// The files of another machine are not those on this disk.
	const isRemote = fieldsOf(JSON.parse(event.text)).tool_target_is_remote === true;
	const edits = isRemote ? undefined : editsOfPatch(patch, folder);
	return describeToolCall({name, folder, edits, input: edits ? others : {patch: patch.trimEnd(), ...others}});
}

/**
 * What people are asked, and sign. The text starts with the project's name, since that is what tells one agent from
 * another in a narrow inbox. It shows all of the input, so a second copy would only be more to read. The file pins
 * the exact bytes instead, as `sha256sum` prints their hash, for `verify --attach`.
 */
export function questionOf(
	agent: HookAgent,
	event: HookEvent,
	project: string,
): {text: string; attachments: Attachment[]} {
	const inputText = inputTextOf(event);
	const what = describe(event, keepingLongNumbers(inputText), project);
	return {
		text: `${path.basename(project) || project}: ${what}\n\nAsked by ${agent.title} on ${hostname()}, for its tool ${event.tool}.`,
		attachments: [{filename: 'tool-input.sha256', content: toBytes(`${sha256(inputText)}  -\n`)}],
	};
}
