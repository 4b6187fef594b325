import {once} from 'node:events';
import {createServer, type IncomingHttpHeaders, type ServerResponse} from 'node:http';
import type {AddressInfo} from 'node:net';
import {json} from 'node:stream/consumers';
import {afterTest} from '../support/cleanup.js';

type Body = {messages: {role: string; content: string}[]};

export const key = 'not-a-real-key';
export const event = (delta: object, finish_reason: string | null = null): string =>
	`data: ${JSON.stringify({choices: [{delta, finish_reason}]})}\n\n`;
export const done = 'data: [DONE]\n\n';

/** A chat completions API on loopback, and the environment that points a demo at it. */
export async function startModel(respond: (response: ServerResponse, body: Body) => unknown) {
	const requests: {url?: string; headers: IncomingHttpHeaders; body: Body}[] = [];
	const server = createServer(async (request, response) => {
		const body = (await json(request)) as Body;
		requests.push({url: request.url, headers: request.headers, body});
		respond(response.setHeader('content-type', 'text/event-stream'), body);
	});
	await once(server.listen(0, '127.0.0.1'), 'listening');
	afterTest(() => server.close().closeAllConnections());
	const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`;
	return {requests, env: {LLM_BASE_URL: url, LLM_MODEL: 'mock', LLM_API_KEY: key}};
}
