// The four model APIs, each as one coding agent uses it. An API has:
//   read(body)      the conversation as `{role, text}`, where a role is user, model or tool, and the tools on offer
//   write(turn)     the events that stream `{text, calls, stop}`, where a call is `{id, name, input}`, and `stop` is
//                   `limit` or `refusal` if the model did not finish
//   error(status, message)    the body of an HTTP error
//   shell, readFile, writeFile    the call that makes its agent do that
import {randomUUID} from 'node:crypto';

/** Content is a string or a list of parts. A part that is not text, such as an image, is given as JSON. */
const textsOf = content => [content ?? []].flat().map(part => part.text ?? asText(part));
const asText = value => (typeof value === 'string' ? value : JSON.stringify(value));
const said = (role, content) => textsOf(content).map(text => ({role, text}));
const result = content => ({role: 'tool', text: textsOf(content).join('\n')});

/** Claude Code only names some tools, until the model has searched for them. */
function deferredTools(messages) {
	const lists = JSON.stringify(messages).matchAll(/before calling them:((?:\\n[\w-]+)+)/g);
	return [...lists].flatMap(([, names]) => names.split('\\n').slice(1)).map(name => ({name, isDeferred: true}));
}

const isSearch = ({name, text, content}) =>
	name === 'ToolSearch' || text === 'Tool loaded.' || content?.[0]?.type === 'tool_reference';

const anthropic = {
	path: /\/v1\/messages(\?|$)/,
	shell: ({command}) => ({name: 'Bash', input: {command}}),
	readFile: ({file}) => ({name: 'Read', input: {file_path: file}}),
	writeFile: ({file, content}) => ({name: 'Write', input: {file_path: file, content}}),
	search: (_name, _body, found) => found && {name: 'ToolSearch', input: {query: `select:${found.name}`}},
	read: ({messages, tools = []}) => ({
		tools:
			tools.length === 0
				? []
				: [...tools.filter(({name}) => name !== 'DeferredToolPlaceholder'), ...deferredTools(messages)],
		messages: messages.flatMap(({role, content}) =>
			[content].flat().flatMap(part => {
				if (isSearch(part)) return [];
				if (part.type === 'tool_result') return result(part.content);
				return role === 'system' ? [] : said(role === 'user' ? role : 'model', part);
			}),
		),
	}),
	error: (status, message) => ({
		type: 'error',
		error: {type: {400: 'invalid_request_error', 429: 'rate_limit_error'}[status] ?? 'api_error', message},
	}),
	/** Claude Code asks again without streaming after a stream has broken. */
	whole: ({text}, {model}) => ({
		...{id: `msg_${randomUUID()}`, type: 'message', role: 'assistant', model, stop_reason: 'end_turn'},
		content: [{type: 'text', text}],
		usage: {input_tokens: 1000, output_tokens: 100},
	}),
	write({text, calls, stop}, {model}) {
		const stop_reason = {limit: 'max_tokens', refusal: 'refusal'}[stop] ?? (calls.length > 0 ? 'tool_use' : 'end_turn');
		const usage = {input_tokens: 1000, output_tokens: 100};
		const blocks = calls.map(({id, name, input}) => ({
			start: {type: 'tool_use', id, name, input: {}},
			delta: {type: 'input_json_delta', partial_json: JSON.stringify(input)},
		}));
		if (text) blocks.unshift({start: {type: 'text', text: ''}, delta: {type: 'text_delta', text}});
		const message = {id: `msg_${randomUUID()}`, type: 'message', role: 'assistant', model, content: [], usage};
		return [
			{type: 'message_start', message},
			...blocks.flatMap(({start, delta}, index) => [
				{type: 'content_block_start', index, content_block: start},
				{type: 'content_block_delta', index, delta},
				{type: 'content_block_stop', index},
			]),
			{type: 'message_delta', delta: {stop_reason}, usage},
			{type: 'message_stop'},
		];
	},
};

const openAiError = (status, message) => ({
	error: {type: {400: 'invalid_request_error', 429: 'rate_limit_exceeded'}[status] ?? 'server_error', message},
});

const responses = {
	path: /\/responses$/,
	shell: ({command, escalate}) => ({
		name: 'exec_command',
		input: {cmd: command, ...(escalate && {sandbox_permissions: 'require_escalated', justification: 'It needs to.'})},
	}),
	// Codex has no tool for reading.
	readFile: ({file}) => responses.shell({command: `cat '${file.replaceAll("'", "'\\''")}'`}),
	writeFile({file, content}) {
		const lines = content.replace(/\n$/, '').replace(/^/gm, '+');
		return {name: 'apply_patch', input: `*** Begin Patch\n*** Add File: ${file}\n${lines}\n*** End Patch\n`};
	},
	/** Codex offers the tools of an MCP server only once the model has searched for them. */
	search: (query, {input}) =>
		input.some(item => item.arguments?.query === query) ? undefined : {name: 'tool_search', input: {query}},
	read: ({input, tools = []}) => ({
		// The tools of an MCP server are grouped in a namespace, which a call must name.
		tools: [...tools, ...input.flatMap(item => item.tools ?? [])].flatMap(
			tool => tool.tools?.map(each => ({...each, namespace: tool.name})) ?? {name: tool.type, ...tool},
		),
		messages: input.flatMap(item => {
			if (item.type?.startsWith('tool_search')) return [];
			if (item.type?.endsWith('_output')) return result(item.output);
			if (item.type?.endsWith('_call')) return said('model', item);
			if (item.role === 'assistant') return said('model', item.content);
			if (item.type === 'agent_message') return said('user', item.content);
			return item.role === 'user' ? said('user', item.content) : [];
		}),
	}),
	error: openAiError,
	write({text, calls, stop}) {
		const message = {type: 'message', id: `msg_${randomUUID()}`, role: 'assistant', content: []};
		const done = item => ({type: 'response.output_item.done', item});
		const words = [
			{type: 'response.output_item.added', item: message},
			{type: 'response.output_text.delta', item_id: message.id, delta: text},
			done({...message, content: [{type: 'output_text', text}]}),
		];
		function toItem({id: call_id, name, namespace, input}) {
			if (name === 'tool_search') return {type: 'tool_search_call', call_id, execution: 'client', arguments: input};
			if (typeof input === 'string') return {type: 'custom_tool_call', call_id, name, input};
			return {type: 'function_call', call_id, name, namespace, arguments: JSON.stringify(input)};
		}

		const response = {id: `resp_${randomUUID()}`, usage: {input_tokens: 1000, output_tokens: 100, total_tokens: 1100}};
		const endings = {
			limit: {type: 'response.incomplete', response: {...response, incomplete_details: {reason: 'max_output_tokens'}}},
			refusal: {type: 'response.failed', response: {...response, error: {code: 'invalid_prompt', message: 'Flagged.'}}},
		};
		return [
			{type: 'response.created', response},
			...(text ? words : []),
			...calls.map(toItem).map(done),
			endings[stop] ?? {type: 'response.completed', response},
		];
	},
};

const gemini = {
	path: /:streamGenerateContent/,
	shell: ({command}) => ({name: 'run_shell_command', input: {command}}),
	readFile: ({file}) => ({name: 'read_file', input: {file_path: file}}),
	writeFile: ({file, content}) => ({name: 'write_file', input: {file_path: file, content}}),
	read: ({contents, tools = []}) => ({
		tools: tools.flatMap(({functionDeclarations = []}) => functionDeclarations),
		messages: contents.flatMap(({role, parts}) =>
			parts.flatMap(part => {
				const {response} = part.functionResponse ?? {};
				return response ? result(response.output ?? response) : said(role, part);
			}),
		),
	}),
	error(code, message) {
		const status = {400: 'INVALID_ARGUMENT', 429: 'RESOURCE_EXHAUSTED'}[code] ?? 'UNAVAILABLE';
		// Gemini CLI would wait and try again for any quota but the day's.
		const quota = {'@type': 'type.googleapis.com/google.rpc.QuotaFailure', violations: [{quotaId: 'RequestsPerDay'}]};
		return {error: {code, message, status, details: code === 429 ? [quota] : []}};
	},
	write({text, calls, stop}) {
		const parts = calls.map(({id, name, input}) => ({functionCall: {id, name, args: input}}));
		const finishReason = {limit: 'MAX_TOKENS', refusal: 'SAFETY'}[stop] ?? 'STOP';
		const usageMetadata = {promptTokenCount: 1000, candidatesTokenCount: 100, totalTokenCount: 1100};
		return [
			...(text ? [{candidates: [{content: {role: 'model', parts: [{text}]}}]}] : []),
			{candidates: [{content: {role: 'model', parts}, finishReason}], usageMetadata},
		];
	},
};

const chatCompletions = {
	path: /\/chat\/completions$/,
	shell: ({command}) => ({name: 'bash', input: {command, description: 'Runs a command'}}),
	readFile: ({file}) => ({name: 'read', input: {filePath: file}}),
	writeFile: ({file, content}) => ({name: 'write', input: {filePath: file, content}}),
	read: ({messages, tools = []}) => ({
		tools: tools.map(tool => tool.function),
		messages: messages.flatMap(({role, content, tool_calls = []}) => {
			if (role === 'tool') return result(content);
			if (role === 'assistant') return [...said('model', content || []), ...said('model', tool_calls)];
			return role === 'user' ? said(role, content) : [];
		}),
	}),
	error: openAiError,
	write({text, calls, stop}, {model}) {
		const finish_reason =
			{limit: 'length', refusal: 'content_filter'}[stop] ?? (calls.length > 0 ? 'tool_calls' : 'stop');
		const tool_calls = calls.map(({id, name, input}, index) => ({
			...{index, id, type: 'function'},
			function: {name, arguments: JSON.stringify(input)},
		}));
		const choices = [
			{index: 0, delta: {role: 'assistant', content: text, tool_calls}},
			{index: 0, delta: {}, finish_reason},
		];
		return [...choices.map(choice => ({id: 'scripted', model, choices: [choice]})), '[DONE]'];
	},
};

export const apis = {claude: anthropic, codex: responses, gemini, opencode: chatCompletions};

export const toEventStream = events =>
	events.map(event => `${event.type ? `event: ${event.type}\n` : ''}data: ${asText(event)}\n\n`).join('');
