// A model that follows a script, for all four coding agents.
import {randomUUID} from 'node:crypto';
import {once} from 'node:events';
import {createServer} from 'node:http';
import path from 'node:path';
import {json} from 'node:stream/consumers';
import {apis, toEventStream} from './model-apis.js';

/** With `escalate`, Codex asks to leave its sandbox. The others have none, and ignore it. */
export const shell = (command, {escalate = false} = {}) => ({action: 'shell', command, escalate});

/** A relative path is in the project's folder. */
export const readFile = file => ({action: 'readFile', file});

export const writeFile = (file, content) => ({action: 'writeFile', file, content});

/** Calls the tool whose name ends with `name`, since each agent gives the tools of an MCP server its own prefix. */
export const tool = (name, input = {}) => ({name, input});

/** A step that never comes. */
export const hang = () => new Promise(() => {});

/** An HTTP error in place of a turn. Its headers ask the agent not to try again, or to do so at once. */
export const httpError = status => ({
	failure: {status, headers: {'x-should-retry': 'false', 'retry-after': '0', 'retry-after-ms': '1'}},
});

/** The model stops after this text, as it has reached its limit of output. */
export const outputLimit = text => ({failure: {text, stop: 'limit'}});

/** The model's safety filter stops it before it has said anything. */
export const refusal = () => ({failure: {text: '', stop: 'refusal'}});

/** The stream stops after this text, once `broken()` has resolved. `how` is `destroy`, or `end` for a proxy that gives up. */
export const brokenStream = (text, broken, how = 'destroy') => ({failure: {text, broken, how}});

/** Takes the first step when it is first asked, and the second when the agent tries again. */
export function atFirst(first, later) {
	let tries = 0;
	return () => (tries++ === 0 ? first : later);
}

async function respond(response, api, {status, headers, broken, how, ...turn}, body) {
	const json = {'content-type': 'application/json', ...headers};
	if (status)
		return response.writeHead(status, json).end(JSON.stringify(api.error(status, `Scripted error ${status}.`)));
	if (api.whole && !body.stream) return response.writeHead(200, json).end(JSON.stringify(api.whole(turn, body)));
	const events = api.write(turn, body);
	response.writeHead(200, {'content-type': 'text/event-stream'});
	if (!broken) return response.end(toEventStream(events));
	const last = events.findIndex(event => JSON.stringify(event).includes(JSON.stringify(turn.text)));
	response.write(toEventStream(events.slice(0, last + 1)));
	await broken();
	response[how]();
}

const lastStep = ({results}) => (results.length > 0 ? `The tools said: ${results.join('\n')}` : 'Nothing to do.');

function toCall(wanted, {agent, tools, body}, folder) {
	const id = `call_${randomUUID().slice(0, 8)}`;
	const file = wanted.file && path.resolve(folder, wanted.file);
	const {name, input} = wanted.action ? apis[agent][wanted.action]({...wanted, file}) : wanted;
	const found = tools.find(each => each.name === name) ?? tools.find(each => each.name.endsWith(`_${name}`));
	if (found && !found.isDeferred) return {id, name: found.name, namespace: found.namespace, input};
	const search = apis[agent].search?.(name, body, found);
	if (search) return {id, ...search, isSearch: true};
	throw new Error(`${agent} offers no tool "${name}", only: ${tools.map(each => each.name).join(', ')}`);
}

/** Where a conversation stands depends on its messages alone, so any number of sessions can share one model. */
function placeIn(messages, scripts) {
	const scriptOf = ({role, text}) => role === 'user' && scripts.findLast(({words}) => text.match(words));
	const start = messages.findLastIndex(scriptOf);
	if (start < 0) return {results: []};
	const [prompt, ...since] = messages.slice(start);
	const turnsTaken = since.filter(({role}, index) => role === 'model' && since[index - 1]?.role !== 'model').length;
	const {words, steps} = scriptOf(prompt);
	return {
		step: steps[turnsTaken],
		match: prompt.text.match(words),
		results: since.filter(({role}) => role === 'tool').map(({text}) => text),
	};
}

export async function startModel(folder) {
	const scripts = [];
	const requests = [];
	const problems = [];

	async function answer(agent, body, url) {
		const {messages, tools} = apis[agent].read(body);
		// Agents also ask for titles and summaries, with no tools.
		if (tools.length === 0) return {text: 'A scripted session', calls: []};
		const {step = lastStep, ...place} = placeIn(messages, scripts);
		const request = {agent, messages, tools, body, url, ...place};
		requests.push(request);
		const parts = [typeof step === 'function' ? await step(request) : step].flat();
		if (parts[0]?.failure) return {calls: [], ...parts[0].failure};
		const calls = parts.filter(part => typeof part !== 'string').map(part => toCall(part, request, folder));
		// A search is not a turn, so the same step is taken again after it.
		const searches = calls.filter(({isSearch}) => isSearch);
		if (searches.length > 0) return {text: '', calls: searches};
		return {text: parts.filter(part => typeof part === 'string').join(''), calls};
	}

	const server = createServer(async (request, response) => {
		const agent = Object.keys(apis).find(name => apis[name].path.test(request.url));
		if (!agent || request.method !== 'POST') return void response.writeHead(404).end();
		try {
			const body = await json(request);
			await respond(response, apis[agent], await answer(agent, body, request.url), body);
		} catch (error) {
			if (error.code !== 'ECONNRESET') problems.push(error.message);
			// Agents try again after a 5xx.
			response.writeHead(400).end(JSON.stringify({error: {message: error.message}}));
		}
	});
	await once(server.listen(0, '127.0.0.1'), 'listening');

	return {
		url: `http://127.0.0.1:${server.address().port}`,
		/**
		 * What the model was sent, oldest first: `{agent, messages, tools, body, url, match, results}`. `results` has what each
		 * tool has given since the prompt.
		 */
		requests,
		/** Where a script could not be followed. */
		problems,
		/**
		 * Scripts the reply to a prompt that holds `words`, a string or a pattern. Each step is one turn of the model: text
		 * to say, a call, a list of those to do at once, a failure, or a function from the request to any of them. When the
		 * steps run out, the model repeats what the tools said.
		 */
		on(words, ...steps) {
			scripts.push({words: typeof words === 'string' ? new RegExp(words.replace(/\W/g, '\\$&')) : words, steps});
		},
		stop() {
			server.close();
			server.closeAllConnections();
		},
	};
}
