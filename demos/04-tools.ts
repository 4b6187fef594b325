// Step 4: the model calls a tool, which is a NATS micro service, and each call shows in the console.
import {AgentService, type Connection, encodeActivity, RequestRejectedError} from 'agent-console';
import {type ChatMessage, chat, type ToolCall} from './lib/chat.js';
import {startClock} from './lib/clock.js';
import {chooseEndpoint, endpointHelp} from './lib/endpoint.js';
import {log, runAgent} from './lib/run.js';

const maxRounds = 5;
const clockSubject = 'demos.clock.now';
const clock = {
	name: 'current_time',
	description: 'The current date and time in a time zone.',
	parameters: {
		type: 'object',
		properties: {timeZone: {type: 'string', description: 'An IANA name, such as Asia/Tokyo'}},
		required: ['timeZone'],
	},
};

function inputOf(call: ToolCall): unknown {
	try {
		return JSON.parse(call.function.arguments);
	} catch {
		return call.function.arguments;
	}
}

/** A failure is a result too, since the model can often correct its call. */
async function callTool(nc: Connection, call: ToolCall): Promise<{output: string; isError: boolean}> {
	// The model chooses among our tools. It never chooses a subject.
	if (call.function.name !== clock.name) return {output: 'there is no such tool', isError: true};
	const reply = await nc.request(clockSubject, call.function.arguments, {timeout: 5000}).catch(() => undefined);
	const error = reply ? reply.headers?.get('Nats-Service-Error') : 'the clock service did not answer';
	return {output: error || (reply?.string() ?? ''), isError: Boolean(error)};
}

const about = `Lets a model tell the time through a NATS micro service, which this also starts.\n\n${endpointHelp}`;

await runAgent({about}, async common => {
	const endpoint = chooseEndpoint(process.env);
	log(`Using ${endpoint.model} at ${new URL(endpoint.baseUrl).host}.`);
	await startClock(common.nc, clockSubject);
	return new AgentService({
		...common,
		agent: 'tools',
		description: `Ask ${endpoint.model} what time it is somewhere.`,
		attachmentsOk: false,
		promptTimeoutMs: 300_000,
	}).onPrompt(async ({prompt}, stream) => {
		const messages: ChatMessage[] = [{role: 'user', content: prompt}];
		for (let round = 0; round < maxRounds; round++) {
			const reply = await chat(endpoint, {messages, tools: [{type: 'function', function: clock}]}, stream);
			if (reply.tool_calls.length === 0) return;
			messages.push(reply);
			for (const call of reply.tool_calls) {
				await stream.status(
					encodeActivity({type: 'tool_use', id: call.id, name: call.function.name, input: inputOf(call)}),
				);
				const {output, isError} = await callTool(common.nc, call);
				await stream.status(encodeActivity({type: 'tool_result', id: call.id, output, isError}));
				messages.push({role: 'tool', tool_call_id: call.id, content: isError ? `error: ${output}` : output});
			}
		}

		throw new RequestRejectedError(500, `the model was still calling tools after ${maxRounds} rounds`);
	});
});
