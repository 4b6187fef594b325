import {hostname} from 'node:os';
import path from 'node:path';
import {parseTree} from 'jsonc-parser';
import {sha256} from '../../library/identity/reply-digest.js';
import type {Attachment} from '../../library/protocol/envelope.js';
import {replaceNumbers, toBytes} from '../../library/protocol/json.js';
import type {HookAgent} from '../coding-agents/agents/kind.js';
import {describeToolCall} from '../coding-agents/tool-call.js';
import {commandOf, type HookEvent, isMcpTool} from './event.js';

/** The event's `tool_input`, in the agent's own bytes. Parsing it and writing it again would round a long number. */
function inputTextOf({text}: HookEvent): string {
	const fields = parseTree(text)?.children?.map(({children = []}) => children);
	const [, value] = fields?.findLast(([name]) => name?.value === 'tool_input') ?? [];
	return value ? text.slice(value.offset, value.offset + value.length) : '';
}

const keepingLongNumbers = (json: string): unknown =>
	JSON.parse(replaceNumbers(json, digits => (/^-?[\d.]{16}/.test(digits) ? `"${digits}"` : digits)));

function describe({hooks}: HookAgent, event: HookEvent, input: unknown, project: string): string {
	const command = isMcpTool(event) ? undefined : commandOf(event);
	const call = {name: event.tool, folder: project, commandFolder: event.folder, command, input};
	return describeToolCall({...call, ...hooks.changesOf(event, input)});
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
	const what = describe(agent, event, keepingLongNumbers(inputText), project);
	return {
		text: `${path.basename(project) || project}: ${what}\n\nAsked by ${agent.title} on ${hostname()}, for its tool ${event.tool}.`,
		attachments: [{filename: 'tool-input.sha256', content: toBytes(`${sha256(inputText)}  -\n`)}],
	};
}
