// ACP's framing on an agent's stdin and stdout. The SDK's own reads without limit, and passes over a damaged message.
import type {Readable, Writable} from 'node:stream';
import type {AnyMessage, Stream} from '@agentclientprotocol/sdk';
import {RequestRejectedError} from '../../library/protocol/failure.js';
import {isObject, type JsonObject, parseObject} from '../../library/protocol/json.js';
import {describeSize} from '../../library/protocol/sizes.js';

const maxLineBytes = 64 * 1024 * 1024;

/** The SDK prints an error for each update that it does not know, so only those that we use reach it. */
const usedUpdates =
	/^(?:(?:user_message|agent_message|agent_thought)_chunk|tool_call|plan|notice|(?:tool_call|available_commands|current_mode|config_option|usage|session_info)_update)$/;

/** A plugin may set the terminal's title or colours on stdout, with no line break before the next message. */
const leadingEscapes = /^(?:\x1b\][^\x07\x1b]*(?:\x07|\x1b\\)|\x1b\[[0-?]*[ -/]*[@-~])+/;

async function* linesOf(stdout: Readable): AsyncGenerator<Buffer> {
	let [pieces, bytes] = [[] as Buffer[], 0];
	for await (const chunk of stdout as AsyncIterable<Buffer>) {
		let start = 0;
		for (let end = chunk.indexOf('\n'); end >= 0; end = chunk.indexOf('\n', start)) {
			yield Buffer.concat([...pieces, chunk.subarray(start, end)]);
			[pieces, bytes, start] = [[], 0, end + 1];
		}

		pieces.push(chunk.subarray(start));
		bytes += chunk.length - start;
		if (bytes > maxLineBytes) {
			throw new RequestRejectedError(500, `the agent sent a message of over ${describeSize(maxLineBytes)}`);
		}
	}
}

/** An extension's notification about a session keeps its place among that session's updates, in the `_meta` of one. */
function asUpdate(message: JsonObject): JsonObject {
	const {id, method, params} = message;
	if (id !== undefined || !`${method}`.startsWith('_') || !isObject(params) || !params.sessionId) return message;
	const update = {sessionUpdate: 'session_info_update', _meta: {[`${method}`]: params}};
	return {...message, method: 'session/update', params: {sessionId: params.sessionId, update}};
}

type Listeners = {
	/** No more is read until this resolves. */
	whenReady(): Promise<unknown> | undefined;
	/** A line that is no message at all, such as a banner. */
	onStrayLine(line: string): void;
};

async function* messagesOf(stdout: Readable, {whenReady, onStrayLine}: Listeners): AsyncGenerator<AnyMessage> {
	for await (const bytes of linesOf(stdout)) {
		const escapes = bytes[0] === 0x1b ? (leadingEscapes.exec(bytes.toString('latin1'))?.[0] ?? '') : '';
		const message = parseObject(bytes.subarray(escapes.length));
		if (message?.jsonrpc === '2.0') {
			const update = message.method === 'session/update' && isObject(message.params) && message.params.update;
			if (isObject(update) && !usedUpdates.test(String(update.sessionUpdate))) continue;
			yield asUpdate(message) as AnyMessage;
			await whenReady();
		} else if (bytes.includes('"jsonrpc"')) {
			// A damaged message cannot be skipped, since it may have held part of the reply.
			throw new RequestRejectedError(500, 'the agent sent a message that is not valid JSON');
		} else onStrayLine(bytes.toString());
	}
}

export function messageStream(stdin: Writable, stdout: Readable, listeners: Listeners): Stream {
	const messages = messagesOf(stdout, listeners);
	const pull = async (controller: ReadableStreamDefaultController<AnyMessage>): Promise<void> => {
		const {done, value} = await messages.next();
		if (done) controller.close();
		else controller.enqueue(value);
	};

	// An agent that has died is noticed by its stdout.
	stdin.on('error', () => {});
	return {
		readable: new ReadableStream({pull}, {highWaterMark: 0}),
		writable: new WritableStream({write: message => void stdin.write(`${JSON.stringify(message)}\n`)}),
	};
}
