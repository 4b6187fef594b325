// Step 2: the reply comes from a model on this machine, word by word, and stops when the caller cancels.
import {AgentService} from 'agent-console';
import {chat} from './lib/chat.js';
import {localEndpoint} from './lib/endpoint.js';
import {runAgent} from './lib/run.js';

const about = 'Streams replies from a model that Ollama serves. Each prompt stands alone.';
const flags = {
	model: 'the model (default llama3.2)',
	url: "the API's URL (default http://127.0.0.1:11434/v1)",
};

await runAgent({about, flags}, (common, {model, url}) => {
	const endpoint = localEndpoint(model, url);
	return new AgentService({
		...common,
		agent: 'local',
		description: `Streams replies from ${endpoint.model}.`,
		attachmentsOk: false,
		// Prompts run one at a time, and not every caller can cancel, so a model that hangs would block the rest.
		promptTimeoutMs: 300_000,
	}).onPrompt(({prompt}, stream) =>
		// chat() passes each piece to stream.send(), and gives up when stream.signal aborts.
		chat(endpoint, {messages: [{role: 'user', content: prompt}]}, stream),
	);
});
