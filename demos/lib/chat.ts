import {RequestRejectedError} from 'agent-console';
import {EventSourceParserStream} from 'eventsource-parser/stream';
import type {Endpoint} from './endpoint.js';

export type ToolCall = {id: string; type: 'function'; function: {name: string; arguments: string}};

export type ChatMessage =
	| {role: 'user'; content: string}
	| {role: 'assistant'; content: string; tool_calls: ToolCall[]}
	| {role: 'tool'; content: string; tool_call_id: string};

type Request = {readonly messages: readonly ChatMessage[]; readonly tools?: readonly object[]};
type Listener = {readonly signal: AbortSignal; send(text: string): Promise<void>};
type CallPiece = {index?: number; id?: string; function?: Partial<ToolCall['function']>};
type Chunk = {
	error?: unknown;
	choices?: {delta?: {content?: string; tool_calls?: CallPiece[]}; finish_reason?: string}[];
};

const hints: Record<number, string> = {
	401: ': check the API key',
	404: ': check the URL, and that it has the model',
	429: ': try again later',
};

/** Callers get this text, so it never quotes the endpoint, whose errors may repeat the key. */
const fault = (what: string): Error => new RequestRejectedError(500, `the model endpoint ${what}`);

async function post({baseUrl, model, key}: Endpoint, request: Request, signal: AbortSignal) {
	const response = await fetch(`${baseUrl}/chat/completions`, {
		method: 'POST',
		headers: {'content-type': 'application/json', ...(key && {authorization: `Bearer ${key}`})},
		body: JSON.stringify({model, stream: true, ...request}),
		// The prompt and the key go to the chosen host alone.
		redirect: 'manual',
		signal,
	}).catch(() => {
		throw fault('cannot be reached');
	});
	if (response.ok && response.body) return response.body;
	await response.body?.cancel();
	throw fault(`answered HTTP ${response.status}${hints[response.status] ?? ''}`);
}

/** Ends normally only if the model said that it had finished. */
async function* readChunks(body: ReadableStream): AsyncGenerator<Chunk> {
	const events = body.pipeThrough(new TextDecoderStream()).pipeThrough(new EventSourceParserStream());
	try {
		for await (const {data} of events) {
			if (data === '[DONE]') return;
			if (data === '') continue;
			const chunk: Chunk = JSON.parse(data);
			const reason = chunk.choices?.[0]?.finish_reason;
			if (chunk.error || reason === 'error') throw fault('reported an error mid-reply');
			yield chunk;
			if (reason === 'length' || reason === 'content_filter') throw fault(`cut the reply short (${reason})`);
			if (reason) return;
		}
	} catch (error) {
		if (error instanceof RequestRejectedError) throw error;
		if (error instanceof SyntaxError) throw fault('sent an event that is not JSON');
	}

	throw fault('cut the reply short');
}

/** Asks for one reply. Its text goes to `stream` as it arrives, and aborting the stream ends the HTTP request. */
export async function chat(endpoint: Endpoint, request: Request, stream: Listener) {
	let content = '';
	const calls = new Map<number | string | undefined, ToolCall>();
	for await (const chunk of readChunks(await post(endpoint, request, stream.signal))) {
		const delta = chunk.choices?.[0]?.delta;
		if (delta?.content) {
			content += delta.content;
			await stream.send(delta.content);
		}

		// A call's arguments arrive in pieces, which share its index.
		for (const {index, id, function: piece} of delta?.tool_calls ?? []) {
			const call = calls.get(index ?? id) ?? {id: '', type: 'function', function: {name: '', arguments: ''}};
			calls.set(index ?? id, call);
			call.id ||= id ?? '';
			call.function.name ||= piece?.name ?? '';
			call.function.arguments += piece?.arguments ?? '';
		}
	}

	return {role: 'assistant', content, tool_calls: [...calls.values()]} satisfies ChatMessage;
}
