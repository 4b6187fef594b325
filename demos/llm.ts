// An agent that streams a model's reply. lib/chat.ts speaks the HTTP API, and lib/endpoint.ts picks the host.
import {AgentService} from 'agent-console';
import {chat} from './lib/chat.js';
import {chooseEndpoint, endpointHelp} from './lib/endpoint.js';
import {log, runAgent} from './lib/run.js';

const about = `Streams replies from any OpenAI-compatible endpoint. Each prompt stands alone.\n\n${endpointHelp}`;

await runAgent({about}, common => {
	const endpoint = chooseEndpoint(process.env);
	log(`Using ${endpoint.model} at ${new URL(endpoint.baseUrl).host}.`);
	return new AgentService({
		...common,
		agent: 'llm',
		description: `Streams replies from ${endpoint.model}.`,
		attachmentsOk: false,
		maxConcurrentPrompts: 4,
		// The protocol has no cancel, so only this frees a slot from a model that hangs.
		promptTimeoutMs: 300_000,
	}).onPrompt(({prompt}, stream) => chat(endpoint, {messages: [{role: 'user', content: prompt}]}, stream));
});
